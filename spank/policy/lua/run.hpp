// The state that the sandbox shares with the C functions that Lua calls.
//
// A Lua error is a longjmp, which skips destructors. So those functions keep their C++ objects
// here, and none on the stack.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "spank/policy/facts/job.hpp"
#include "spank/policy/lua/library.hpp"

namespace spolicy {

struct LuaRun {
  const Policy& policy;
  lua_State* state = nullptr;
  std::size_t memory = 0;

  std::map<std::string, Fact, std::less<>> facts_by_name;
  std::map<const LuaExpression*, std::set<const Fact*>> facts_read;

  // These belong to the chunk that is running.
  Job* job = nullptr;
  const LuaExpression* expression = nullptr;
  const UnknownCause* unknown = nullptr;  // Set if it stopped at a fact that is not known.
  std::optional<Diagnostic> stopped_by;   // Set if the sandbox stopped it, which is always a fault.
  bool read_absent_fact = false;
  MaybeValue fact;
  std::string group;
};

LuaRun& run_of(lua_State* state);
// Raises a Lua error. The cause is in `unknown` or `stopped_by`.
int stop_lua(lua_State* state);
// Sets up the libraries and `job`. For lua_pcall.
int open_lua_globals(lua_State* state);

}  // namespace spolicy
