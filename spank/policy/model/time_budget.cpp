#include "spank/policy/model/time_budget.hpp"

#include <algorithm>
#include <ctime>
#include <utility>

namespace spolicy {
namespace {

// A limit allows the same work in a build with ASan, which is about this much slower.
#ifdef __SANITIZE_ADDRESS__
constexpr int slowdown = 20;
#else
constexpr int slowdown = 1;
#endif

std::chrono::nanoseconds read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

}  // namespace

TimeBudget::Running::Running(TimeBudget& budget) : budget_(budget) {
  if (!budget.cpu_time_at_start_) budget.cpu_time_at_start_ = read_clock(CLOCK_THREAD_CPUTIME_ID);
  if (budget.running_++ == 0) budget.charged_until_ = read_clock(CLOCK_MONOTONIC_COARSE);
}

void TimeBudget::charge() {
  const auto now = read_clock(CLOCK_MONOTONIC_COARSE);
  left_ -= now - std::exchange(charged_until_, now);
}

std::chrono::nanoseconds TimeBudget::cpu_time_left() {
  const auto now = read_clock(CLOCK_THREAD_CPUTIME_ID);
  if (!cpu_time_at_start_) cpu_time_at_start_ = now;
  return limit_ * slowdown - (now - *cpu_time_at_start_);
}

std::chrono::milliseconds TimeBudget::left() {
  using std::chrono::milliseconds;
  return std::max(std::chrono::floor<milliseconds>(cpu_time_left() / slowdown), milliseconds(0));
}

// Reading the thread's CPU time is a system call, so it only confirms what the wall clock says.
bool TimeBudget::is_spent() {
  if (spent_) return true;
  charge();
  if (left_.count() > 0) return false;
  left_ = cpu_time_left();
  spent_ = left_.count() <= 0;
  return spent_;
}

}  // namespace spolicy
