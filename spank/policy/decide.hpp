// Runs a policy on a job. Every gate decides through these two functions.
#pragma once

#include "spank/policy/model/decision.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// Runs the rewrites, and then the checks.
Decision decide(const Policy& policy, const Submission& submission, Site& site,
                const DecideOptions& options = {});

// For `scontrol update`. No rewrite runs, and a check counts only if the change affects it.
// `before` and `after` have the same number of components.
Decision decide_update(const Policy& policy, const Submission& before, const Submission& after,
                       Site& site, const DecideOptions& options = {});

}  // namespace spolicy
