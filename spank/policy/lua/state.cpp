#include "spank/policy/lua/state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

constexpr int most_lua_instructions = 1'000'000;
// Few, since one instruction can join or compare megabytes.
constexpr int instructions_between_checks = 8;

// These stay at the bottom of the stack, where a policy's Lua cannot change them.
enum StackSlot : std::uint8_t {
  compiled_slot = 1,  // The expressions, by their numbers.
  randomseed_slot,
  handler_slot,
};

void* allocate_for_lua(void* context, void* block, std::size_t old_size, std::size_t new_size) {
  LuaRun& run = *static_cast<LuaRun*>(context);
  if (block == nullptr) old_size = 0;
  // This stops a call that builds a long result, such as table.concat or string.format.
  constexpr std::size_t large = 4096;
  if (new_size > old_size + large && is_out_of_time(run)) return nullptr;
  return run.memory.resize(block, old_size, new_size);
}

void check_lua_limits(lua_State* state, lua_Debug* /*where*/) {
  LuaRun& run = run_of(state);
  run.instructions += instructions_between_checks;
  if (run.instructions >= most_lua_instructions) {
    run.stopped_by = Diagnostic{
        .message = fmt::format("Lua ran past its limit of {} instructions", most_lua_instructions)};
    stop_lua(state);
  }
  stop_lua_if_out_of_time(state);
}

// The message handler. Its upvalues are error and assert, whose messages are the policy's own.
int note_own_error(lua_State* state) {
  const auto& lua = lua_library();
  lua_Debug frame{};
  if (lua.lua_getstack(state, 1, &frame) == 0) return 1;
  lua.lua_getinfo(state, "f", &frame);
  const lua_CFunction function = lua.lua_tocfunction(state, -1);
  run_of(state).raised_own_error = function == lua.lua_tocfunction(state, lua_upvalueindex(1)) ||
                                   function == lua.lua_tocfunction(state, lua_upvalueindex(2));
  lua.lua_settop(state, 1);
  return 1;
}

int note_seed(lua_State* state) {
  const auto& lua = lua_library();
  LuaRun& run = run_of(state);
  const int arguments = lua.lua_gettop(state);
  if (run.job == nullptr) run.site_sets_seed = arguments > 0;
  lua.lua_pushvalue(state, lua_upvalueindex(1));
  lua.lua_rotate(state, 1, 1);
  lua.lua_callk(state, arguments, LUA_MULTRET, 0, nullptr);
  return lua.lua_gettop(state);
}

// Returns the values of the stack's slots.
int open_lua_state(lua_State* state) {
  const auto& lua = lua_library();
  open_lua_globals(state);
  lua.lua_settop(state, 0);
  // It has room for all, so that storing one cannot raise an error.
  lua.lua_createtable(state, static_cast<int>(run_of(state).policy->lua_expression_count), 0);
  lua.lua_getglobal(state, "math");
  lua.lua_getfield(state, -1, "randomseed");
  lua.lua_rotate(state, -2, 1);
  lua.lua_settop(state, randomseed_slot);
  replace_lua_function(state, "math", "randomseed", note_seed);
  lua.lua_getglobal(state, "error");
  lua.lua_getglobal(state, "assert");
  lua.lua_pushcclosure(state, note_own_error, 2);
  return handler_slot;
}

// Lua doubles its table of strings when that is full. If the snapshot's were nearly full, every job
// would pay for that.
int make_room_for_strings(lua_State* state) {
  const auto& lua = lua_library();
  constexpr int strings = 1024;
  lua.lua_createtable(state, strings, 0);
  for (int number = 1; number <= strings; ++number) {
    lua.lua_pushlstring(state, reinterpret_cast<const char*>(&number), sizeof number);
    lua.lua_rawseti(state, -2, number);
  }
  return 0;
}

void start_chunk(LuaRun& run) {
  run.unknown = nullptr;
  run.stopped_by.reset();
  run.has_read_absent_fact = false;
  run.raised_own_error = false;
  run.texts_with_members.clear();
  lua_library().lua_settop(run.state, handler_slot);
}

int compile_chunk(LuaRun& run, std::string_view source, const std::string& name) {
  const auto& lua = lua_library();
  start_chunk(run);
  // Compiling leaves little garbage, and the collector would go over a large table many times.
  lua.lua_gc(run.state, LUA_GCSTOP, 0);
  const int status =
      lua.luaL_loadbufferx(run.state, source.data(), source.size(), name.c_str(), "t");
  lua.lua_gc(run.state, LUA_GCRESTART, 0);
  return status;
}

void run_site_file(LuaRun& run, const ReferencedFile& file) {
  try {
    throw_unless_ok(run, compile_chunk(run, run.cache->content(file).text(), "@" + file.path()));
    throw_unless_ok(run, call_lua_chunk(run));
  } catch (RuleFault& fault) {
    fault.diagnostic.where = file.named_at();
    throw;
  }
}

void prepare_snapshot(LuaRun& run) {
  const auto& lua = lua_library();
  for (const LuaExpression* expression : lua_expressions(*run.policy)) {
    push_lua_expression(run, *expression);  // An error is a fault only for the jobs that reach it.
  }
  start_chunk(run);
  lua.lua_pushcclosure(run.state, make_room_for_strings, 0);
  call_lua_chunk(run);
  start_chunk(run);
  // The collector writes to every object. After a full cycle, it rests until memory has doubled.
  lua.lua_gc(run.state, LUA_GCCOLLECT, 0);
}

void load_lua_state(LuaRun& run, bool with_snapshot) {
  const auto& lua = lua_library();
  run.memory.clear();
  if (with_snapshot) run.memory.open_arena();
  run.job = nullptr;
  run.stopped_by.reset();
  run.state = lua.lua_newstate(allocate_for_lua, &run);
  if (run.state == nullptr) throw RuleFault({.message = "no memory for Lua"});
  lua.lua_pushcclosure(run.state, open_lua_state, 0);
  throw_unless_ok(run, lua.lua_pcallk(run.state, 0, handler_slot, 0, 0, nullptr));
  for (const auto& file : run.policy->settings.lua) run_site_file(run, *file);
  if (!with_snapshot) return;
  prepare_snapshot(run);
  run.memory.take_snapshot();
}

// Otherwise every job would draw the same numbers.
void seed_random_numbers(LuaRun& run) {
  const auto& lua = lua_library();
  start_chunk(run);
  lua.lua_pushvalue(run.state, randomseed_slot);
  lua.lua_pushinteger(run.state, std::chrono::system_clock::now().time_since_epoch().count());
  lua.lua_pcallk(run.state, 1, 0, 0, 0, nullptr);
}

}  // namespace

void reset_lua_state(LuaRun& run, ExpectedJobs expected) {
  if (run.load_error) throw RuleFault(*run.load_error);
  const bool is_restored = run.memory.restore();
  if (!is_restored && expected == ExpectedJobs::fix_candidates) {
    load_lua_state(run, true);
  } else if (!is_restored) {
    static_cast<void>(lua_library());  // Its fault is not kept, since Lua may yet be installed.
    // Loading has a limit of its own, as it is done once for all jobs.
    TimeBudget budget(lua_time_in_command);
    const TimeBudget::Running running(budget);
    TimeBudget* const of_job = std::exchange(run.budget, &budget);
    try {
      load_lua_state(run, std::exchange(run.was_loaded, true) || expected == ExpectedJobs::many);
    } catch (const RuleFault& fault) {
      run.load_error = fault.diagnostic;
      run.memory.clear();
    }
    run.budget = of_job;
    if (run.load_error) throw RuleFault(*run.load_error);
  }
  if (!run.site_sets_seed) seed_random_numbers(run);
}

int push_lua_source(LuaRun& run, std::string_view expression) {
  return compile_chunk(run, std::string("return ").append(expression), "=lua");
}

int push_lua_expression(LuaRun& run, const LuaExpression& expression) {
  const auto& lua = lua_library();
  const auto key = static_cast<lua_Integer>(expression.number) + 1;
  start_chunk(run);
  if (lua.lua_rawgeti(run.state, compiled_slot, key) != LUA_TNIL) return LUA_OK;
  if (const int status = push_lua_source(run, expression.source); status != LUA_OK) return status;
  lua.lua_pushvalue(run.state, -1);
  lua.lua_rawseti(run.state, compiled_slot, key);
  return LUA_OK;
}

int call_lua_chunk(LuaRun& run) {
  const auto& lua = lua_library();
  run.instructions = 0;
  lua.lua_sethook(run.state, check_lua_limits, LUA_MASKCOUNT, instructions_between_checks);
  return lua.lua_pcallk(run.state, 0, 1, handler_slot, 0, nullptr);
}

Diagnostic lua_failure(LuaRun& run, int status) {
  constexpr std::size_t longest_error = 300;
  if (run.stopped_by) return *run.stopped_by;
  const auto& lua = lua_library();
  const bool has_text = lua.lua_type(run.state, -1) == LUA_TSTRING;
  const std::string_view text =
      has_text ? lua.lua_tolstring(run.state, -1, nullptr) : "Lua raised an error";
  // In Lua 5.3, that is an ordinary error.
  if (status == LUA_ERRMEM || text.ends_with("not enough memory for buffer allocation")) {
    return {.message = fmt::format("Lua ran past its limit of {} MiB", most_lua_mebibytes)};
  }
  return {.message = shortened(text, longest_error)};
}

void throw_unless_ok(LuaRun& run, int status) {
  if (status != LUA_OK) throw RuleFault(lua_failure(run, status));
}

}  // namespace spolicy
