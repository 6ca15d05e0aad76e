// Keeps a rewrite from breaking a job that is submitted from inside another.
//
// Slurm exports some of a job's options as variables, such as SLURM_MEM_PER_CPU. A new job inherits
// those of its parent, even under --export=NONE, and srun reads them as options of each step. So a
// rewrite of either job can leave a step with two options that exclude each other, or asking for
// more than its job has.
#pragma once

#include <functional>

#include "parser/model/environment.hpp"
#include "spank/policy/model/decision.hpp"

namespace spolicy {

struct NewJob {
  Command command;
  Release release;
  Environment environment;  // It needs only the SLURM_* variables.
};

bool has_parent_job(const Environment& environment);

// Both give the names of variables that the new job must lose.

// Those that the policy may have given to the parent job, by the edits for which `is_made` holds.
List variables_from_rewrites(const Policy& policy, const NewJob& job,
                             const std::function<bool(const Edit&)>& is_made);

// Those that may not suit the job, now that it is rewritten.
List variables_against_rewrites(const Decision& decision, const NewJob& job);

}  // namespace spolicy
