// Loads a policy's Lua once, and runs chunks in it within the limits. These throw RuleFault.
#pragma once

#include <cstdint>
#include <string_view>

#include "spank/policy/lua/run.hpp"

namespace spolicy {

// A command judges one job, so a snapshot would not pay. It gets one only if it needs the state a
// second time.
enum class ExpectedJobs : std::uint8_t { one, many };
// Leaves the state as site.lua left it.
void reset_lua_state(LuaRun& run, ExpectedJobs expected);

// Each of these leaves a function on the stack. An expression of the policy is compiled only once.
void push_lua_expression(LuaRun& run, const LuaExpression& expression);
void push_lua_source(LuaRun& run, std::string_view expression);
// Calls that function, and leaves its result or its error on the stack.
int call_lua_chunk(LuaRun& run);
// If the message starts with a line of one of the site's files, makes that the line as written.
void restore_site_line(const LuaRun& run, std::string& message);
Diagnostic lua_failure(LuaRun& run, int status);

}  // namespace spolicy
