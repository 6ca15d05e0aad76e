// Loads a policy's Lua once, and runs chunks in it within the limits.
#pragma once

#include <cstdint>
#include <string_view>

#include "spank/policy/lua/run.hpp"

namespace spolicy {

// A command judges one job, so a snapshot would not pay. It gets one only if it needs the state a
// second time. The search for fixes loads the state within its own time, and keeps no error.
enum class ExpectedJobs : std::uint8_t { one, many, fix_candidates };
// Leaves the state as site.lua left it, or throws RuleFault.
void reset_lua_state(LuaRun& run, ExpectedJobs expected);

// Each of these leaves a function or an error on the stack, and gives Lua's status. An expression
// of the policy is compiled only once.
int push_lua_expression(LuaRun& run, const LuaExpression& expression);
int push_lua_source(LuaRun& run, std::string_view expression);
// Calls that function, and leaves its result or its error on the stack.
int call_lua_chunk(LuaRun& run);
Diagnostic lua_failure(LuaRun& run, int status);
void throw_unless_ok(LuaRun& run, int status);

}  // namespace spolicy
