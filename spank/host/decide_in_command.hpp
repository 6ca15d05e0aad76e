// Decides a job as sbatch, salloc and srun do.
#pragma once

#include "spank/policy/fixes/command_job.hpp"

namespace spolicy {

// A stale snapshot, a directory that is down or a list that is being rewritten must not pass for
// the user's mistake. So before it refuses, it looks again at those that it went by.
// The findings have their tested fixes.
Decision decide_in_command(const CommandJob& job, OnError on_error);

// Whether no rule that refuses, rewrites, exempts or records can depend on can_run.
bool only_warns_by_can_run(const Policy& policy);

}  // namespace spolicy
