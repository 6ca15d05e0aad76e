// `scontrol update`: which facts change, and so which checks count.
#pragma once

#include "spank/policy/evaluate/decision_builder.hpp"

namespace spolicy {

// For one component, between Gate::before and the submission.
List changed_facts(Evaluation& evaluation, std::size_t component);

// Whether the check that has just run read a changed fact, or the change ends an exemption from it.
bool update_concerns(DecisionBuilder& builder, Job& job, const Rule& rule);

}  // namespace spolicy
