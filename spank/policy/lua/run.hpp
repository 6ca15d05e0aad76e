// What the sandbox shares with the functions that Lua calls.
//
// A Lua error is a longjmp, which skips destructors. So those functions keep every C++ object here.
#pragma once

#include <optional>
#include <string>

#include "spank/policy/facts/job.hpp"
#include "spank/policy/lua/library.hpp"

namespace spolicy {

struct LuaRun {
  const Policy& policy;
  lua_State* state = nullptr;
  std::size_t memory = 0;

  // Of the chunk that is running.
  Job* job = nullptr;
  GapPtr gap;
  std::optional<Diagnostic> stopped_by;  // An error of ours, which no absent fact excuses.
  bool read_absent_fact = false;
  MaybeValue fact;
  std::string group;
};

LuaRun& run_of(lua_State* state);
// Raises a Lua error. The cause is in `gap` or `stopped_by`.
int stop_lua(lua_State* state);
// Sets up the libraries and `job`. For lua_pcall.
int open_lua_globals(lua_State* state);

}  // namespace spolicy
