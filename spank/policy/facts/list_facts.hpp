// Lists the facts of a job, for `explain` and the audit record.
#pragma once

#include <cstddef>
#include <vector>

#include "spank/policy/facts/evaluation.hpp"

namespace spolicy {

// The table's facts, the component's options by their bare names, and its GRES and licences.
std::vector<Fact> facts_of(const Policy& policy, const Component& component);

// The values of those that are known, there, and not secret.
FactValues list_facts(Evaluation& evaluation, std::size_t index, const Component& component);

}  // namespace spolicy
