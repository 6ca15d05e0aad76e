// Lists the facts of a job, for `explain` and the audit record.
#pragma once

#include <cstddef>
#include <vector>

#include "spank/policy/facts/evaluation.hpp"

namespace spolicy {

// The table's facts, without the families.
const std::vector<Fact>& table_facts();
// The component's options by their bare names, and its GRES and licences.
std::vector<Fact> facts_of(const Policy& policy, const Component& component, Release release);

// Adds one component to Decision::facts and Decision::absent_facts. It leaves out the facts that
// are unknown or secret.
void list_facts(Evaluation& evaluation, std::size_t index, Decision& decision);

}  // namespace spolicy
