// Users' names and groups, for the controller. A directory server must not hold its locks, so a
// request waits only briefly for a look-up, and then goes by the last good answer.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "spank/controller/lookup_threads.hpp"
#include "spank/controller/user_records.hpp"

namespace spolicy {

class UserCache {
 public:
  using Clock = std::chrono::steady_clock;

  // What the questions of one request share.
  struct Request {
    std::optional<Clock::time_point> began;
    Clock::duration wait_left = std::chrono::milliseconds(45);
    bool recheck = false;
  };

  Answer ask(Request& request, uid_t uid, Question question, std::string_view key);
  // A line for the log, at most once a minute, while old answers stand in for new ones.
  std::optional<std::string> take_notice() { return std::exchange(notice_, std::nullopt); }

 private:
  std::shared_ptr<UserRecords> records_ = std::make_shared<UserRecords>();
  LookupThreads threads_;
  std::optional<std::string> notice_;
  Clock::time_point next_notice_;
};

}  // namespace spolicy
