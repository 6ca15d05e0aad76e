// Users' names and groups, kept for a while: a directory server must not hold the controller's
// locks at every submission.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <unordered_map>

#include "spank/policy/model/site.hpp"

namespace spolicy {

class UserCache {
 public:
  Answer name(uid_t uid);
  Answer groups(uid_t uid);
  // Forgets a user's groups unless they are fresh, and says whether it did. A user who has just
  // joined a group must not be refused for what was true before.
  bool forget_old_groups(uid_t uid);

 private:
  using Clock = std::chrono::steady_clock;
  struct Known {
    Clock::time_point since;
    std::optional<Answer> name;
    std::optional<Answer> groups;
  };
  Known& entry(uid_t uid);

  std::unordered_map<uid_t, Known> users_;
};

}  // namespace spolicy
