// Decides a job as sbatch, salloc and srun do.
#pragma once

#include "spank/policy/decide.hpp"

namespace spolicy {

// A stale snapshot, a directory that is down or a list that is being rewritten must not pass for
// the user's mistake. So before it refuses, it looks again at those that it went by.
Decision decide_in_command(const Policy& policy, const Submission& submission, Site& site,
                           const DecideOptions& options, OnError on_error);

}  // namespace spolicy
