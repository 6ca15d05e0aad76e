// What a policy's Lua does with the job's facts, worked out from its source on first use.
#pragma once

#include <string_view>
#include <vector>

#include "spank/policy/lua/nil_error.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// Fills LuaExpression::indirect for each of the policy's expressions. It reads site.lua.
void find_indirect_facts(const Policy& policy);

// Whether the error is that an operation was given the nil of one of these facts. Lua's nil does
// not say where it came from, so this asks whether the fact can reach the operand that failed.
bool is_caused_by_absent_fact(const Policy& policy, const LuaExpression& expression,
                              std::string_view message, const LuaErrorPlace& place,
                              const std::vector<const Fact*>& absent_facts);

}  // namespace spolicy
