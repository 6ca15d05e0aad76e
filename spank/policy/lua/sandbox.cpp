#include "spank/policy/lua/sandbox.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/lua/run.hpp"
#include "spank/policy/lua/source.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

constexpr int most_lua_instructions = 1'000'000;
constexpr std::size_t most_lua_mebibytes = 32;

void* allocate_for_lua(void* context, void* block, std::size_t old_size, std::size_t new_size) {
  LuaRun& run = *static_cast<LuaRun*>(context);
  const std::size_t others = run.memory - (block != nullptr ? old_size : 0);
  if (new_size > (most_lua_mebibytes << 20U) - others) return nullptr;
  void* resized = nullptr;
  if (new_size == 0) {
    std::free(block);
  } else if (resized = std::realloc(block, new_size); resized == nullptr) {
    return nullptr;
  }
  run.memory = others + new_size;
  return resized;
}

void stop_long_run(lua_State* state, lua_Debug* /*where*/) {
  run_of(state).stopped_by = Diagnostic{
      .message = fmt::format("Lua ran past its limit of {} instructions", most_lua_instructions)};
  stop_lua(state);
}

void close_state(LuaRun& run) {
  if (run.state != nullptr) lua_library().lua_close(run.state);
  run.state = nullptr;
}

Diagnostic lua_failure(LuaRun& run, int status) {
  constexpr std::size_t longest_error = 300;
  if (run.stopped_by) return *run.stopped_by;
  if (status == LUA_ERRMEM) {
    return {.message = fmt::format("Lua ran past its limit of {} MiB", most_lua_mebibytes)};
  }
  const auto& lua = lua_library();
  if (lua.lua_type(run.state, -1) != LUA_TSTRING) return {.message = "Lua raised an error"};
  return {.message = shortened(lua.lua_tolstring(run.state, -1, nullptr), longest_error)};
}

void compile_chunk(LuaRun& run, std::string_view source, const std::string& name) {
  const auto& lua = lua_library();
  run.unknown = nullptr;
  run.stopped_by.reset();
  run.read_absent_fact = false;
  lua.lua_settop(run.state, 0);
  const std::string code = scan_lua(run.policy, source).runnable;
  const int status = lua.luaL_loadbufferx(run.state, code.data(), code.size(), name.c_str(), "t");
  if (status != LUA_OK) throw RuleFault(lua_failure(run, status));
}

int call_chunk(LuaRun& run) {
  const auto& lua = lua_library();
  lua.lua_sethook(run.state, stop_long_run, LUA_MASKCOUNT, most_lua_instructions);
  return lua.lua_pcallk(run.state, 0, 1, 0, 0, nullptr);
}

void run_site_file(LuaRun& run, const ReferencedFile& file) {
  try {
    compile_chunk(run, file.text(), "@" + file.path());
    if (const int status = call_chunk(run); status != LUA_OK) {
      throw RuleFault(lua_failure(run, status));
    }
  } catch (RuleFault& fault) {
    fault.diagnostic.where = file.named_at();
    throw;
  }
}

void open_state(LuaRun& run) {
  if (run.state != nullptr) return;
  const auto& lua = lua_library();
  run.job = nullptr;
  run.state = lua.lua_newstate(allocate_for_lua, &run);
  if (run.state == nullptr) throw RuleFault({.message = "no memory for Lua"});
  lua.lua_pushcclosure(run.state, open_lua_globals, 0);
  if (const int status = call_chunk(run); status != LUA_OK) {
    throw RuleFault(lua_failure(run, status));
  }
  if (const auto& file = run.policy.settings.lua) run_site_file(run, *file);
}

void compile_expression(LuaRun& run, const LuaExpression& expression) {
  open_state(run);
  compile_chunk(run, "return " + expression.source, "=lua");
}

Value value_of_number(double number) {
  constexpr double largest = 9e18;
  if (number == HUGE_VAL) return Minutes::everything();
  if (!(std::abs(number) < largest)) {
    throw RuleFault({.message = "Lua gave a number that is out of range"});
  }
  return static_cast<Count>(std::ceil(number));
}

std::optional<Value> result_of_chunk(lua_State* state) {
  const auto& lua = lua_library();
  const int type = lua.lua_type(state, -1);
  if (type == LUA_TNIL) return std::nullopt;
  if (type == LUA_TBOOLEAN) return lua.lua_toboolean(state, -1) != 0;
  if (type == LUA_TNUMBER) return value_of_number(lua.lua_tonumberx(state, -1, nullptr));
  if (type == LUA_TTABLE) return true;
  if (type != LUA_TSTRING) {
    throw RuleFault({.message = fmt::format("Lua gave a {}", lua.lua_typename(state, type))});
  }
  std::size_t length = 0;
  const char* text = lua.lua_tolstring(state, -1, &length);
  return std::string(text, length);
}

// Lua's message says "a nil value" or "got nil". If the nil was a global, the message names it.
bool failed_on_absent_fact(const LuaRun& run, const Diagnostic& error) {
  return run.read_absent_fact && !run.stopped_by &&
         error.message.find(" nil") != std::string::npos &&
         error.message.find("(global '") == std::string::npos;
}

// Lua would take a misspelt name for nil, and the rule would pass silently.
void check_defined(LuaRun& run, const std::string& name) {
  compile_chunk(run, "return " + name, "=lua");
  if (const int status = call_chunk(run); status != LUA_OK)
    throw RuleFault(lua_failure(run, status));
  if (lua_library().lua_type(run.state, -1) != LUA_TNIL) return;
  throw RuleFault({.message = fmt::format("Lua has no name \"{}\"", name),
                   .hint = find_fact(run.policy, name)
                               ? fmt::format("Write job.{}.", name)
                               : "Define it in site.lua, or put text in quotes."});
}

// Closes the state, so that the next expression does not see what this one left behind.
Diagnostic after_lua_fault(LuaRun& run, Diagnostic fault, const LuaExpression& expression) {
  close_state(run);
  if (!fault.where.file) fault.where = expression.where;
  return fault;
}

}  // namespace

LuaSandbox::LuaSandbox(const Policy& policy) : policy_(policy) {}

LuaSandbox::~LuaSandbox() {
  if (run_) close_state(*run_);
}

LuaRun& LuaSandbox::run() {
  if (!run_) run_ = std::make_unique<LuaRun>(LuaRun{policy_});
  return *run_;
}

MaybeValue LuaSandbox::evaluate(Job& job, const LuaExpression& expression) {
  LuaRun& lua = run();
  try {
    compile_expression(lua, expression);
    lua.job = &job;
    lua.expression = &expression;
    const int status = call_chunk(lua);
    if (status == LUA_OK) return {result_of_chunk(lua.state)};
    if (lua.unknown != nullptr) return {std::nullopt, lua.unknown};
    Diagnostic error = lua_failure(lua, status);
    if (failed_on_absent_fact(lua, error)) return {};
    throw RuleFault(std::move(error));
  } catch (const RuleFault& fault) {
    return {std::nullopt, job.evaluation.fault(after_lua_fault(lua, fault.diagnostic, expression))};
  }
}

std::optional<Diagnostic> LuaSandbox::verify(const LuaExpression& expression) {
  LuaRun& lua = run();
  try {
    compile_expression(lua, expression);
    for (const auto& name : scan_lua(policy_, expression.source).globals) check_defined(lua, name);
    return std::nullopt;
  } catch (const RuleFault& fault) {
    return after_lua_fault(lua, fault.diagnostic, expression);
  }
}

std::vector<const Fact*> LuaSandbox::facts_read_by(const LuaExpression& expression) const {
  if (!run_) return {};
  const auto found = run_->facts_read.find(&expression);
  if (found == run_->facts_read.end()) return {};
  return {found->second.begin(), found->second.end()};
}

}  // namespace spolicy
