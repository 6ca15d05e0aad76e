// Judges the jobs from sacct in batches, on several threads.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "spank/cli/replay/replay.hpp"

namespace spolicy {

class ParallelReplay {
 public:
  // `main` gets the counts. The other threads start only once there is a whole batch.
  ParallelReplay(Replay& main, std::size_t threads) : main_(main), threads_(threads) {}

  void add(const SacctJob& job);
  // Judges the jobs that are waiting.
  void flush();

 private:
  Replay& main_;
  std::size_t threads_;
  std::vector<std::unique_ptr<Replay>> helpers_;
  std::vector<SacctJob> batch_;
};

// The CPUs that this process may use, up to a number that is polite on a login node.
std::size_t threads_for_replay();

}  // namespace spolicy
