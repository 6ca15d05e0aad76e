#include "spank/controller/cpu_limit.hpp"

#include <ctime>

namespace spolicy {
namespace {

constexpr std::chrono::milliseconds cpu_check_interval{5};

std::chrono::nanoseconds read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

CpuLimit::CpuLimit() : next_check_(read_clock(CLOCK_MONOTONIC_COARSE) + cpu_check_interval) {}

bool CpuLimit::allows_more() {
  if (reached_) return false;
  const auto now = read_clock(CLOCK_MONOTONIC_COARSE);
  if (now < next_check_) return true;
  next_check_ = now + cpu_check_interval;
  const auto cpu_time = read_clock(CLOCK_THREAD_CPUTIME_ID);
  if (!first_cpu_time_) first_cpu_time_ = cpu_time;
  reached_ = cpu_time - *first_cpu_time_ > longest;
  return !reached_;
}

}  // namespace spolicy
