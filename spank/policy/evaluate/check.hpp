// Runs one check.
#pragma once

#include "spank/policy/evaluate/decision_builder.hpp"

namespace spolicy {

// For one choice of one component.
void run_check(DecisionBuilder& builder, Job& job, const Rule& rule);
// The rule's lints, which read the whole submission at once.
void run_lints(DecisionBuilder& builder, Evaluation& evaluation, const Rule& rule);

}  // namespace spolicy
