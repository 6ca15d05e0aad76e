// The table of facts.
#pragma once

#include <span>

#include "spank/policy/model/fact.hpp"

namespace spolicy {

std::span<const FactRow> all_facts();
// Null if no fact holds the answer.
const FactRow* row_that_answers(Question question);

}  // namespace spolicy
