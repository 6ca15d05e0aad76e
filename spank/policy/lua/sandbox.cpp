#include "spank/policy/lua/sandbox.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <utility>

#include "parser/values/cursor.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/lua/names.hpp"
#include "spank/policy/lua/state.hpp"

namespace spolicy {
namespace {

Value value_of_number(double number) {
  constexpr double largest = 9e18;
  if (number == HUGE_VAL) return Minutes::everything();
  if (!(std::abs(number) < largest)) {
    throw RuleFault({.message = "Lua gave a number that is out of range"});
  }
  return static_cast<Count>(std::ceil(number));
}

List list_on_stack(lua_State* state) {
  // A table can hold one long text many times.
  constexpr std::size_t most_bytes = std::size_t{1} << 20;
  const auto& lua = lua_library();
  List list;
  std::size_t bytes = 0;
  for (lua_Integer position = 1;; ++position) {
    const int type = lua.lua_rawgeti(state, -1, position);
    if (type == LUA_TNIL) return list;
    if (type != LUA_TSTRING)
      throw RuleFault({.message = "Lua gave a list that holds more than text"});
    std::size_t length = 0;
    const char* text = lua.lua_tolstring(state, -1, &length);
    bytes += length + 1;
    if (bytes > most_bytes) throw RuleFault({.message = "Lua gave a list above 1 MiB"});
    list.emplace_back(text, length);
    lua.lua_settop(state, -2);
  }
}

std::optional<Value> result_of_chunk(lua_State* state, const LuaExpression& expression) {
  const auto& lua = lua_library();
  const int type = lua.lua_type(state, -1);
  if (type == LUA_TNIL) return std::nullopt;
  if (type == LUA_TBOOLEAN) return lua.lua_toboolean(state, -1) != 0;
  if (type == LUA_TNUMBER) return value_of_number(lua.lua_tonumberx(state, -1, nullptr));
  if (type == LUA_TTABLE) return expression.gives_list ? Value(list_on_stack(state)) : true;
  if (type != LUA_TSTRING) {
    throw RuleFault({.message = fmt::format("Lua gave a {}", lua.lua_typename(state, type))});
  }
  std::size_t length = 0;
  const char* text = lua.lua_tolstring(state, -1, &length);
  return std::string(text, length);
}

// Lua's nil does not say where it came from, so any nil may be that of the absent fact. But no fact
// is a function, and calling a nil shows a misspelt name.
bool failed_on_absent_fact(const LuaRun& run, std::string_view error) {
  // The last is how Lua 5.3 reports a nil as the bound of a loop.
  constexpr auto about_nil = std::to_array<std::string_view>(
      {" nil ", " nil)", "(nil)", "with nil", "is nil", "a 'nil'", "must be a number"});
  return run.has_read_absent_fact && !run.stopped_by && !run.raised_own_error &&
         !has_part(error, "attempt to call") &&
         std::ranges::any_of(about_nil, [error](auto words) { return has_part(error, words); });
}

// Lua would take a misspelt name for nil, and the rule would pass silently.
void check_defined(LuaRun& run, const std::string& name) {
  throw_unless_ok(run, push_lua_source(run, name));
  throw_unless_ok(run, call_lua_chunk(run));
  if (lua_library().lua_type(run.state, -1) != LUA_TNIL) return;
  throw RuleFault({.message = fmt::format("Lua has no name \"{}\"", name),
                   .hint = find_fact(*run.policy, name)
                               ? fmt::format("Write job.{}.", name)
                               : "Define it in site.lua, or put text in quotes."});
}

}  // namespace

LuaRun& LuaSandbox::run_within(TimeBudget& budget, PolicyCache& cache) {
  if (!cache.lua_run) cache.lua_run = std::make_shared<LuaRun>();
  if (!run_) run_ = cache.lua_run;
  LuaRun& run = *run_;
  run.cache = &cache;
  run.policy = &policy_;
  run.budget = &budget;
  run.facts_read = &facts_read_;
  run.job = nullptr;
  return run;
}

// The next expression must not see what this one left half done.
Diagnostic LuaSandbox::after_fault(Diagnostic fault, const Location& where) {
  needs_reset_ = true;
  if (!fault.where.file) fault.where = where;
  return fault;
}

MaybeValue LuaSandbox::evaluate(Job& job, const LuaExpression& expression) {
  TimeBudget& budget = job.evaluation.lua_time();
  const TimeBudget::Running running(budget);
  LuaRun& run = run_within(budget, job.evaluation.cache());
  Blame blame = Blame::job;
  try {
    if (is_out_of_time(run)) throw RuleFault(lua_failure(run, LUA_ERRRUN));
    blame = Blame::site;
    const bool is_for_fix = job.evaluation.options.candidate_time != nullptr;
    if (std::exchange(needs_reset_, false))
      reset_lua_state(run, is_for_fix ? ExpectedJobs::fix_candidates : ExpectedJobs::one);
    // An earlier expression may have used up the job's time or memory.
    const int compiled = push_lua_expression(run, expression);
    if (compiled != LUA_ERRSYNTAX) blame = Blame::job;
    throw_unless_ok(run, compiled);
    run.job = &job;
    run.expression = &expression;
    const int status = call_lua_chunk(run);
    if (run.unknown != nullptr) return {std::nullopt, run.unknown};
    for (const TextWithMembers& read : run.texts_with_members) {
      if (read.member_followed) continue;
      if (!read.text) run.has_read_absent_fact = true;
      if (read.unknown == nullptr) continue;
      needs_reset_ = true;  // It may have stored what it worked out from the empty text.
      return {std::nullopt, read.unknown};
    }
    if (status == LUA_OK) return {result_of_chunk(run.state, expression)};
    Diagnostic error = lua_failure(run, status);
    if (failed_on_absent_fact(run, error.message)) return {};
    throw RuleFault(std::move(error));
  } catch (RuleFault& fault) {
    fault.diagnostic.blame = blame;
    return {std::nullopt, job.evaluation.fault(after_fault(fault.diagnostic, expression.where))};
  }
}

template <class Check>
std::optional<Diagnostic> LuaSandbox::error_of(PolicyCache& cache, const Location& where,
                                               const Check& check) {
  TimeBudget budget(lua_time_in_command);
  const TimeBudget::Running running(budget);
  LuaRun& run = run_within(budget, cache);
  try {
    if (std::exchange(needs_reset_, false)) reset_lua_state(run, ExpectedJobs::many);
    check(run);
    return std::nullopt;
  } catch (const RuleFault& fault) {
    return after_fault(fault.diagnostic, where);
  }
}

std::optional<Diagnostic> LuaSandbox::verify_site_file(PolicyCache& cache) {
  if (policy_.settings.lua.empty()) return std::nullopt;
  return error_of(cache, policy_.settings.lua.front()->named_at(), [](LuaRun& /*loaded*/) {});
}

std::optional<Diagnostic> LuaSandbox::verify(const LuaExpression& expression, PolicyCache& cache) {
  return error_of(cache, expression.where, [&](LuaRun& run) {
    throw_unless_ok(run, push_lua_expression(run, expression));
    for (const auto& name : lua_globals(expression.source)) {
      if (defined_names_.contains(name)) continue;
      check_defined(run, name);
      defined_names_.insert(name);
    }
  });
}

std::vector<const Fact*> LuaSandbox::facts_read_by(const LuaExpression& expression) const {
  const auto found = facts_read_.by_expression.find(&expression);
  if (found == facts_read_.by_expression.end()) return {};
  return {found->second.begin(), found->second.end()};
}

}  // namespace spolicy
