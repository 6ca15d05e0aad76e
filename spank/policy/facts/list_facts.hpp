// Lists the facts of a job, for `explain` and the audit record.
#pragma once

#include "spank/policy/facts/job.hpp"

namespace spolicy {

// The table's facts, the component's options as bare facts, and its GRES and licences.
List names_worth_reading(const Component& component);

FactValues list_facts(Evaluation& evaluation, std::size_t index, const Component& component);

}  // namespace spolicy
