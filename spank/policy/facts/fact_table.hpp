// The table of facts.
#pragma once

#include <span>

#include "spank/policy/model/fact.hpp"

namespace spolicy {

std::span<const FactRow> all_facts();

}  // namespace spolicy
