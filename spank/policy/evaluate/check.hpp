// Runs a policy's checks and lints.
#pragma once

#include <functional>

#include "spank/policy/evaluate/decision_builder.hpp"
#include "spank/policy/facts/job.hpp"

namespace spolicy {

// Whether a check that the job breaks, or may break, counts against it.
using CheckFilter = std::function<bool(Job& job, const Rule& check)>;
inline bool every_check(Job& /*job*/, const Rule& /*check*/) { return true; }

// For one of the builder's components. It words no finding, and runs no lint.
bool any_check_refuses(DecisionBuilder& builder, Evaluation& evaluation, std::size_t index);

// On the builder's components, which the rewrites may have changed.
void run_checks(DecisionBuilder& builder, Evaluation& evaluation, const CheckFilter& counts);

}  // namespace spolicy
