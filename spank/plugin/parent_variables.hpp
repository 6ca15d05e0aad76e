// Keeps a rewrite from breaking a job that is submitted from inside another.
//
// Slurm exports some of a job's options as variables, such as SLURM_MEM_PER_CPU. A new job inherits
// those of its parent, even under --export=NONE, and srun reads them as options of each step. So a
// rewrite of either job can leave a step with two options that exclude each other, or asking for
// more than its job has.
//
// These functions remove such variables from the command's environment. Call them before Slurm has
// verified the first component, since it then exports the new job's own values.
#pragma once

#include <string>
#include <vector>

#include "spank/policy/model/decision.hpp"

namespace spolicy {

// Removes the variables that the policy may have given to the parent job. Returns the names of
// those that the command itself may have read as options.
std::vector<std::string> unset_variables_from_rewrites(const Policy& policy, Command command);

// Removes the variables that may not suit the job, now that it is rewritten.
void unset_variables_against_rewrites(const Decision& decision, Command command);

}  // namespace spolicy
