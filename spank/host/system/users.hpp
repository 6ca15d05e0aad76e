// Looks up users and groups in the system's user database.
#pragma once

#include <sys/types.h>

#include <string>
#include <variant>

#include "spank/policy/model/site.hpp"

namespace spolicy {

struct User {
  std::string name;
  uid_t uid = 0;
  gid_t gid = 0;
};
using UserLookup = std::variant<Absent, Failure, User>;

UserLookup find_user(uid_t uid);
UserLookup find_user(const std::string& name);

// A user or group without a name is given as its number, so that rules do not see it as absent.
Answer user_name(uid_t uid);
Answer groups_of(const User& user);
Answer process_groups();

}  // namespace spolicy
