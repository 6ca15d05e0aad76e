// Looks up users and groups in the system's user database. Any of these may block.
#pragma once

#include <sys/types.h>

#include <string>
#include <variant>
#include <vector>

#include "spank/policy/model/site.hpp"

namespace spolicy {

struct User {
  std::string name;
  uid_t uid = 0;
  gid_t gid = 0;
};

struct Group {
  std::string name;
  gid_t gid = 0;
  List members;  // Some directories never list them.
};

struct GroupIds {
  gid_t primary = 0;
  std::vector<gid_t> all;  // Sorted, with the primary one.
};

template <class Entry>
using Lookup = std::variant<Absent, Failure, Entry>;

// What `use` makes of the entry, or else the reason that there is none.
template <class Result, class Entry, class Use>
Result with_entry(const Lookup<Entry>& lookup, const Use& use) {
  if (const auto* entry = std::get_if<Entry>(&lookup)) return use(*entry);
  if (const auto* failure = std::get_if<Failure>(&lookup)) return *failure;
  return Absent{};
}

Lookup<User> find_user(uid_t uid);
Lookup<User> find_user(const std::string& name);
Lookup<Group> find_group(gid_t gid);
Lookup<Group> find_group(const std::string& name);
Lookup<std::string> find_group_name(gid_t gid);

// A user without a name is given as the number, so that rules do not see the name as absent.
Answer user_name(const Lookup<User>& entry, uid_t uid);

// The same for a group.
Answer group_name(const Lookup<std::string>& entry, gid_t gid);

// getgrouplist reports no failure: it leaves out the groups of a service that is down.
GroupIds group_ids_of(const User& user);
Lookup<GroupIds> process_group_ids();

}  // namespace spolicy
