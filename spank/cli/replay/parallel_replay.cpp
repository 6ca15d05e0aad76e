#include "spank/cli/replay/parallel_replay.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>

namespace spolicy {

void ParallelReplay::add(const SacctJob& job) {
  constexpr std::size_t jobs_in_batch = 128;
  batch_.push_back(job);
  if (batch_.size() < jobs_in_batch) return;
  while (helpers_.size() + 1 < threads_)
    helpers_.push_back(std::make_unique<Replay>(main_.setup_for_helper()));
  flush();
}

void ParallelReplay::flush() {
  std::vector<JudgedSacctJob> judged(batch_.size());
  std::atomic<std::size_t> next = 0;
  const bool gpus_may_be_untracked = main_.has_seen_no_gpus();
  const auto work = [&](Replay* replay) {
    for (std::size_t at = next++; at < batch_.size(); at = next++)
      judged[at] = replay->judge(batch_[at], gpus_may_be_untracked);
  };
  std::vector<std::future<void>> others;
  others.reserve(helpers_.size());
  for (const auto& helper : helpers_)
    others.push_back(std::async(std::launch::async | std::launch::deferred, work, helper.get()));
  work(&main_);
  for (std::future<void>& other : others) other.get();
  for (const JudgedSacctJob& job : judged) main_.count(job);
  batch_.clear();
}

std::size_t threads_for_replay() {
  constexpr int most_threads = 8;
  cpu_set_t cpus{};
  if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) return 1;
  return static_cast<std::size_t>(std::min(CPU_COUNT(&cpus), most_threads));
}

}  // namespace spolicy
