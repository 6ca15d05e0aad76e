// A limit on CPU time, such as for all of one job's Lua.
#pragma once

#include <chrono>
#include <optional>

namespace spolicy {

// It needs no timer and no signal, which slurmctld keeps for itself: the work asks is_spent() as it
// goes. Time in which the thread waits for a CPU does not count.
class TimeBudget {
 public:
  explicit TimeBudget(std::chrono::milliseconds limit) : limit_(limit), left_(limit) {}

  // Time counts while one of these exists.
  class Running {
   public:
    explicit Running(TimeBudget& budget);
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running() { budget_.charge(); }

   private:
    TimeBudget& budget_;
  };

  // Call it only while time counts. It takes a few nanoseconds.
  bool is_spent();
  // Whether is_spent() has said so.
  [[nodiscard]] bool was_spent() const { return spent_; }
  [[nodiscard]] std::chrono::milliseconds limit() const { return limit_; }

 private:
  void charge();

  std::chrono::milliseconds limit_;
  std::chrono::nanoseconds left_;
  std::chrono::nanoseconds charged_until_{};
  std::optional<std::chrono::nanoseconds> cpu_time_at_start_;
  bool spent_ = false;
};

inline constexpr std::chrono::milliseconds lua_time_in_command{1000};

}  // namespace spolicy
