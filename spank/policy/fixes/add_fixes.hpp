// Adds a tested fix to each finding and cause.
#pragma once

#include <cstddef>

#include "spank/cluster/fit/can_run.hpp"
#include "spank/policy/fixes/command_job.hpp"

namespace spolicy {

// Each fix removes its finding and brings no other, both alone and together with the others. It
// becomes the finding's hint, unless the rule has its own. A finding with no fix gets a hint that
// names no value. A job with no finding costs nothing.
void add_fixes(Decision& decision, const CommandJob& job);

// For the controller's gate, which has no time to run the rules again. It gives a hint to each
// finding on can_run, within DecideOptions::fit_time.
void add_cluster_hints(Decision& decision, const Policy& policy, const Submission& submission,
                       Site& site, const DecideOptions& options);

// For an obstacle that no rule has spoken of, as after Slurm's own refusal. The hint does not lead
// to a refusal by the site. A hint that the cause has already follows it.
void add_hint(Cause& cause, std::size_t component, const CommandJob& job, const Decision& decision);

}  // namespace spolicy
