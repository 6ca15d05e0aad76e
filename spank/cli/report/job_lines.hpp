// Counts a job once, although each gate has written a line for it, or several for its components.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <set>
#include <unordered_map>
#include <utility>

#include "spank/host/audit/record.hpp"

namespace spolicy {

// The lines of a job share an id, and may be far apart or in different files. A `Job` is what one
// line comes to, and has `merge` for another. A job that waits for its other line takes about 50
// bytes, since those that are equal are stored once.
template <class Job>
class JobLines {
 public:
  using CountJob = std::function<void(const Job&, std::size_t times)>;
  explicit JobLines(CountJob count) : count_(std::move(count)) {}

  void add(const Stamp& stamp, Job job, std::size_t times) {
    if (!stamp.id) return count_(job, times);
    Waiting& waiting = waiting_[*stamp.id];
    const bool of_plugin = stamp.is_of_plugin();
    // The plugin writes one line for a job, so the log was given twice.
    if (of_plugin && waiting.has_plugin) count_(*std::exchange(waiting, {}).job, 1);
    if (waiting.job != nullptr) job.merge(*waiting.job);
    waiting.job = &*distinct_.insert(std::move(job)).first;
    const bool was_seen = std::exchange(of_plugin ? waiting.has_plugin : waiting.has_gate, true);
    if (was_seen || !waiting.has_plugin || !waiting.has_gate) return;
    paired_.push_back(*stamp.id);
    if (paired_.size() <= most_paired) return;
    if (const auto oldest = waiting_.extract(paired_.front())) count_(*oldest.mapped().job, 1);
    paired_.pop_front();
  }

  // Counts the jobs that still wait.
  void finish() {
    for (const auto& [id, waiting] : std::exchange(waiting_, {})) count_(*waiting.job, 1);
  }

 private:
  // A job with both lines is kept a little longer, for the lines of its other components.
  static constexpr std::size_t most_paired = 4096;

  struct Waiting {
    const Job* job = nullptr;
    bool has_plugin = false;
    bool has_gate = false;
  };

  CountJob count_;
  std::set<Job> distinct_;
  std::unordered_map<AuditId, Waiting> waiting_;
  std::deque<AuditId> paired_;
};

}  // namespace spolicy
