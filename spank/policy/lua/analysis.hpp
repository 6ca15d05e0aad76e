// The loader now finds the facts. This goes with its last callers.
#pragma once

#include "spank/policy/model/policy.hpp"

namespace spolicy {

inline void find_indirect_facts(const Policy& /*policy*/) {}

}  // namespace spolicy
