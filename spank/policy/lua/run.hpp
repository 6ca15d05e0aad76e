// A policy's Lua state, with what the sandbox shares with the C functions that Lua calls.
//
// A Lua error is a longjmp, which skips destructors. So those functions keep their C++ objects
// here, and none on the stack.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spank/policy/facts/job.hpp"
#include "spank/policy/lua/library.hpp"
#include "spank/policy/lua/memory.hpp"
#include "spank/policy/lua/sandbox.hpp"
#include "spank/policy/model/time_budget.hpp"

namespace spolicy {

// A fact that is text and also has members, as `gres` has `gres.fpga`, once a chunk has read it.
struct TextWithMembers {
  std::string group;                // "gres."
  std::optional<std::string> text;  // What Lua was given for it.
  // Its members may be known where the text is not. So the chunk runs on with empty text, and its
  // result is unknown unless a member follows.
  const UnknownCause* unknown = nullptr;
  bool member_followed = false;
};

struct LuaRun {
  LuaMemory memory;
  lua_State* state = nullptr;
  bool was_loaded = false;
  std::optional<Diagnostic> load_error;
  bool site_sets_seed = false;  // Whether site.lua calls math.randomseed as it loads.

  // These belong to the chunk that is running.
  const Policy* policy = nullptr;
  PolicyCache* cache = nullptr;
  TimeBudget* budget = nullptr;
  Job* job = nullptr;
  LuaFactsRead* facts_read = nullptr;
  const LuaExpression* expression = nullptr;
  int instructions = 0;
  const UnknownCause* unknown = nullptr;  // Set if it stopped at a fact that is not known.
  std::optional<Diagnostic> stopped_by;   // Set if the sandbox stopped it, which is always a fault.
  bool has_read_absent_fact = false;
  bool raised_own_error = false;  // It called error, or an assert failed.
  std::vector<TextWithMembers> texts_with_members;
  MaybeValue fact;
  std::string group;
};

LuaRun& run_of(lua_State* state);
// Raises a Lua error. The cause is in `unknown` or `stopped_by`.
int stop_lua(lua_State* state);
// If so, it sets `stopped_by`.
bool is_out_of_time(LuaRun& run);
void stop_lua_if_out_of_time(lua_State* state);
void push_text(lua_State* state, std::string_view text);

// Sets up the libraries and `job`.
void open_lua_globals(lua_State* state);
// The new function has the old one as its upvalue.
void replace_lua_function(lua_State* state, const char* library, const char* name,
                          lua_CFunction function);
void replace_pattern_functions(lua_State* state);
void replace_random_functions(lua_State* state);
void guard_long_calls(lua_State* state);

}  // namespace spolicy
