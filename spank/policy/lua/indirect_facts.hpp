// Finds the facts that a policy's Lua may read without naming them in the expression itself.
//
// It goes by names alone, and errs toward finding too many. An expression reaches each definition
// of site.lua whose name it mentions, and those that they mention. If any of these hands on `job`
// as a value, then a member of any variable may be a fact: `j.cpus` counts as `job.cpus`.
#pragma once

#include "spank/policy/model/policy.hpp"

namespace spolicy {

// The last step of loading: it fills each LuaExpression::indirect, and reads site.lua to do so.
// Returns whether it found any fact.
bool add_indirect_facts(Policy& policy);

}  // namespace spolicy
