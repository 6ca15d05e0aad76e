// Bounds the work that one request can cause, whatever it holds. Each of a job's partitions and
// QOS is judged by every rule, so short lists and a long text can multiply.
#pragma once

#include <chrono>
#include <optional>

namespace spolicy {

// It counts the thread's CPU time, so that neither a busy host nor a look-up uses it up.
class CpuLimit {
 public:
  static constexpr std::chrono::milliseconds longest{100};

  CpuLimit();
  // Whether there is time left. It makes no system call in a request's first milliseconds.
  bool allows_more();
  [[nodiscard]] bool was_reached() const { return reached_; }

 private:
  std::chrono::nanoseconds next_check_;
  std::optional<std::chrono::nanoseconds> first_cpu_time_;
  bool reached_ = false;
};

}  // namespace spolicy
