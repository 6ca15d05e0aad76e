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

  // Time counts while one of these exists, or several do.
  class Running {
   public:
    explicit Running(TimeBudget& budget);
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running() {
      budget_.charge();
      --budget_.running_;
    }

   private:
    TimeBudget& budget_;
  };

  // Call it only while time counts. It takes a few nanoseconds.
  bool is_spent();
  // Whether is_spent() has said so.
  [[nodiscard]] bool was_spent() const { return spent_; }
  [[nodiscard]] std::chrono::milliseconds limit() const { return limit_; }
  // The limit, less all the CPU time since the first call or the first Running.
  std::chrono::milliseconds left();

 private:
  void charge();
  std::chrono::nanoseconds cpu_time_left();

  std::chrono::milliseconds limit_;
  std::chrono::nanoseconds left_;
  std::chrono::nanoseconds charged_until_{};
  std::optional<std::chrono::nanoseconds> cpu_time_at_start_;
  int running_ = 0;
  bool spent_ = false;
};

inline constexpr std::chrono::milliseconds lua_time_in_command{1000};
// The manual states 1 s. The rest is for the last candidate, since its parsing cannot be stopped.
inline constexpr std::chrono::milliseconds fix_time_in_command{900};

}  // namespace spolicy
