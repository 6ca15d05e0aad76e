// Runs a policy on a job. Every gate decides through these functions.
#pragma once

#include "spank/policy/model/decision.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// Runs the rewrites, and then the checks.
Decision decide(const Policy& policy, const Submission& submission, Site& site,
                const DecideOptions& options = {});

// Runs the checks alone, for the controller, which has written the rewrites into the job by then.
Decision check_rewritten(const Policy& policy, const Submission& typed, const Submission& rewritten,
                         Site& site, const DecideOptions& options);

// For `scontrol update`. It must not undo a rewrite, and a check counts only if it affects that.
// `before` and `after` have the same number of components.
Decision decide_update(const Policy& policy, const Submission& before, const Submission& after,
                       Site& site, const DecideOptions& options = {});

}  // namespace spolicy
