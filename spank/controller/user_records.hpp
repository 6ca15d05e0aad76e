// The controller's copy of the entries of the user database. A look-up that fails never replaces a
// good entry.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "spank/host/system/group_search.hpp"

namespace spolicy {

inline constexpr const char* slow_user_database = "the user database is slow to answer";

struct UserRecords {
  using Clock = std::chrono::steady_clock;

  template <class Entry>
  struct Record {
    std::shared_ptr<const Entry> good;   // The last that was found.
    std::optional<std::string> failure;  // Why the latest look-up is not to be believed.
    // When the first, the latest and the latest successful look-up began.
    Clock::time_point first_asked;
    Clock::time_point asked;
    Clock::time_point found;
    std::optional<Clock::time_point> missing_since;
  };
  template <class Key, class Entry>
  using Table = std::unordered_map<Key, Record<Entry>>;

  struct Membership {
    GroupIds ids;
    // Since when it has held groups that the directory no longer gives.
    std::optional<Clock::time_point> kept_since;
  };

  std::mutex mutex;  // It is never held during a look-up.
  Table<uid_t, User> users;
  Table<uid_t, Membership> memberships;
  Table<std::string, Group> groups;  // Their members are sorted.
  Table<gid_t, std::string> group_names;
};

struct UserQuery {
  uid_t uid = 0;
  Question question = Question::user;  // Or `groups`, or `group` with the group's id as the key.
  std::string key;
  UserRecords::Clock::time_point request_began;
  // Whether all that could keep the user out of a group must be newer than the request.
  bool recheck = false;
};

struct UserReply {
  Answer answer;
  bool needs_lookup = false;  // A record is missing or old.
  // Why an old record was used, if its latest look-up failed.
  std::optional<std::string> failure;
};

// Never blocks.
UserReply answer_from(UserRecords& records, const UserQuery& query);
// Looks up the records that the query needs, if they are missing or old.
void look_up_records(UserRecords& records, const UserQuery& query);

}  // namespace spolicy
