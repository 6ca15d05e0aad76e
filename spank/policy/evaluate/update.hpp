// `scontrol update`: which facts change, and so which checks count.
#pragma once

#include <cstddef>

#include "spank/policy/evaluate/decision_builder.hpp"
#include "spank/policy/facts/job.hpp"
#include "spank/policy/lua/sandbox.hpp"

namespace spolicy {

// The names, sorted, of one component's facts that differ between `before` and the submission.
List changed_facts(Evaluation& evaluation, const Submission& before, std::size_t component);

// Whether the check reads a changed fact, or the change ends the job's exemption from it.
bool update_affects(DecisionBuilder& builder, const LuaSandbox& lua, const Submission& before,
                    Job& job, const Rule& check);

}  // namespace spolicy
