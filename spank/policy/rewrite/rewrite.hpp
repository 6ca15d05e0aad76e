// Runs a policy's rewrites on one component.
#pragma once

#include "spank/policy/evaluate/decision_builder.hpp"
#include "spank/policy/facts/evaluation.hpp"

namespace spolicy {

// Changes the component in the builder's Decision. The rewrites run once for each partition and QOS
// that the job lists, and the results are then merged.
void rewrite_component(DecisionBuilder& builder, Evaluation& evaluation, std::size_t index);

}  // namespace spolicy
