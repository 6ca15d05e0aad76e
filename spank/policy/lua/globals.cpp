// What a policy's Lua can see.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/lua/run.hpp"

namespace spolicy {
namespace {

// Most of these reach outside the sandbox. pcall would catch the error that enforces a limit, and
// setmetatable allows a __gc function, which runs outside the limits.
constexpr std::array<const char*, 17> banned_globals{
    "io",     "os",        "package",      "debug",        "load",          "loadfile",
    "dofile", "require",   "pcall",        "xpcall",       "print",         "warn",
    "rawset", "coroutine", "setmetatable", "getmetatable", "collectgarbage"};

std::string_view string_at(lua_State* state, int index) {
  const auto& lua = lua_library();
  if (lua.lua_type(state, index) != LUA_TSTRING) return {};
  std::size_t length = 0;
  const char* text = lua.lua_tolstring(state, index, &length);
  return {text, length};
}

template <class Unit>
void push_amount(lua_State* state, Amount<Unit> amount) {
  if (amount.unlimited) {
    lua_library().lua_pushnumber(state, HUGE_VAL);
  } else {
    lua_library().lua_pushinteger(state, amount.count);
  }
}

void push_value(lua_State* state, const Value& value) {
  const auto& lua = lua_library();
  if (const auto* flag = std::get_if<bool>(&value)) lua.lua_pushboolean(state, *flag ? 1 : 0);
  if (const auto* count = std::get_if<Count>(&value)) {
    push_amount(state, Amount<Count>{*count == unlimited_count, *count});
  }
  if (const auto* time = std::get_if<Minutes>(&value)) push_amount(state, *time);
  if (const auto* size = std::get_if<Mebibytes>(&value)) push_amount(state, *size);
  if (const auto* text = std::get_if<std::string>(&value)) push_text(state, *text);
  if (const auto* list = std::get_if<List>(&value)) {
    lua.lua_createtable(state, 0, 0);
    lua_Integer position = 0;
    for (const auto& element : *list) {
      push_text(state, element);
      lua.lua_rawseti(state, -2, ++position);
    }
  }
}

const Fact* fact_named(LuaRun& run, const std::string& name) {
  auto& by_name = run.facts_read->by_name;
  if (const auto known = by_name.find(name); known != by_name.end()) return &known->second;
  auto fact = find_fact(*run.policy, name);
  return fact ? &by_name.emplace(name, *std::move(fact)).first->second : nullptr;
}

// Leaves the answer in `run`: a group of facts, a fact's value, an unknown value or an error.
// Returns the fact, if it has read one.
const Fact* look_up_for_lua(LuaRun& run, std::string_view group, std::string_view key) {
  const std::string name = std::string(group).append(key);
  run.group = is_fact_group(*run.policy, name) ? name + "." : "";
  if (!run.group.empty()) return nullptr;
  const Fact* fact = fact_named(run, name);
  if (fact == nullptr) {
    run.stopped_by = unknown_fact(*run.policy, name);
  } else if (run.job == nullptr) {
    run.stopped_by = Diagnostic{.message = "site.lua can read job only inside a function"};
  } else {
    run.facts_read->by_expression[run.expression].insert(fact);
    run.fact = run.job->compute(*fact);
    run.unknown = run.fact.unknown;
    auto& value = run.fact.value;
    if (!value && fact->type == Type::list) value = List{};
    if (value && fact->type == Type::date) value = to_text(*value);
    if (!value || value == Value(List{})) run.has_read_absent_fact = true;
    return fact;
  }
  return nullptr;
}

// Returns whether the fact that was just read has members.
bool note_text_with_members(LuaRun& run, const Fact& fact) {
  if (fact.type != Type::text || fact.kind == Fact::Kind::given) return false;
  TextWithMembers read{.group = fact.name + "."};
  const FactRow* family = find_fact_row(read.group + "NAME");
  if (family == nullptr || family->name != read.group) return false;
  read.unknown = std::exchange(run.unknown, nullptr);
  if (read.unknown != nullptr) run.fact.value = std::string();
  if (run.fact.value) read.text = to_text(*run.fact.value);
  auto& all = run.texts_with_members;
  const auto earlier = std::ranges::find(all, read.group, &TextWithMembers::group);
  if (earlier != all.end()) {
    if (!earlier->member_followed) run.unknown = earlier->unknown;
    all.erase(earlier);
  }
  all.push_back(std::move(read));
  return true;
}

void push_facts(lua_State* state, std::string_view group);

int push_answer(lua_State* state) {
  LuaRun& run = run_of(state);
  if (run.unknown != nullptr || run.stopped_by) return stop_lua(state);
  if (!run.group.empty()) {
    push_facts(state, run.group);
  } else if (run.fact.value) {
    push_value(state, *run.fact.value);
  } else {
    lua_library().lua_pushnil(state);
  }
  return 1;
}

// The __index of text and of nil. If the value is what a fact with members gave, then any name but
// that of a function on strings is one of those members.
int index_text_or_nil(lua_State* state) {
  const auto& lua = lua_library();
  LuaRun& run = run_of(state);
  const bool is_nil = lua.lua_type(state, 1) == LUA_TNIL;
  lua.lua_getglobal(state, "string");
  lua.lua_pushvalue(state, 2);
  const bool is_member = lua.lua_gettable(state, -2) == LUA_TNIL && !string_at(state, 2).empty();
  // Every nil is the same, so it is taken for the last such fact that was absent.
  auto& all = run.texts_with_members;
  const auto read = std::find_if(all.rbegin(), all.rend(), [&](const TextWithMembers& each) {
    return is_nil ? !each.text : each.text == string_at(state, 1);
  });
  if (!is_member || read == all.rend()) {
    return is_nil ? lua.luaL_error(state, "attempt to index a nil value") : 1;
  }
  read->member_followed = true;
  look_up_for_lua(run, read->group, string_at(state, 2));
  return push_answer(state);
}

// For every value of the type that is on top of the stack. Most policies never need it.
void let_type_have_members(lua_State* state) {
  const auto& lua = lua_library();
  if (lua.lua_getmetatable(state, -1) == 0) lua.lua_createtable(state, 0, 1);
  lua.lua_pushcclosure(state, index_text_or_nil, 0);
  lua.lua_setfield(state, -2, "__index");
  lua.lua_setmetatable(state, -2);
}

int index_facts(lua_State* state) {
  LuaRun& run = run_of(state);
  const bool had_read_absent_fact = run.has_read_absent_fact;
  const Fact* fact =
      look_up_for_lua(run, string_at(state, lua_upvalueindex(1)), string_at(state, 2));
  const bool has_members = fact != nullptr && note_text_with_members(run, *fact);
  if (has_members) run.has_read_absent_fact = had_read_absent_fact;
  push_answer(state);
  if (has_members) let_type_have_members(state);
  return 1;
}

int refuse_change(lua_State* state) {
  run_of(state).stopped_by = Diagnostic{.message = "job is read-only"};
  return stop_lua(state);
}

void push_facts(lua_State* state, std::string_view group) {
  const auto& lua = lua_library();
  lua.lua_createtable(state, 0, 0);
  lua.lua_createtable(state, 0, 2);
  push_text(state, group);
  lua.lua_pushcclosure(state, index_facts, 1);
  lua.lua_setfield(state, -2, "__index");
  lua.lua_pushcclosure(state, refuse_change, 0);
  lua.lua_setfield(state, -2, "__newindex");
  lua.lua_setmetatable(state, -2);
}

int index_missing_global(lua_State* state) {
  const std::string_view name = string_at(state, 2);
  if (std::ranges::count(banned_globals, name) == 0) return 0;
  run_of(state).stopped_by = Diagnostic{.message = fmt::format("a policy's Lua has no {}", name)};
  return stop_lua(state);
}

}  // namespace

LuaRun& run_of(lua_State* state) {
  void* run = nullptr;
  lua_library().lua_getallocf(state, &run);
  return *static_cast<LuaRun*>(run);
}

int stop_lua(lua_State* state) {
  lua_library().lua_pushnil(state);
  return lua_library().lua_error(state);
}

bool is_out_of_time(LuaRun& run) {
  if (!run.budget->is_spent()) return false;
  run.stopped_by = Diagnostic{
      .message = fmt::format("Lua ran past its limit of {} ms", run.budget->limit().count())};
  return true;
}

void stop_lua_if_out_of_time(lua_State* state) {
  if (is_out_of_time(run_of(state))) stop_lua(state);
}

void push_text(lua_State* state, std::string_view text) {
  lua_library().lua_pushlstring(state, text.data(), text.size());
}

void replace_lua_function(lua_State* state, const char* library, const char* name,
                          lua_CFunction function) {
  const auto& lua = lua_library();
  lua.lua_getglobal(state, library);
  lua.lua_getfield(state, -1, name);
  lua.lua_pushcclosure(state, function, 1);
  lua.lua_setfield(state, -2, name);
  lua.lua_settop(state, -2);
}

void open_lua_globals(lua_State* state) {
  const auto& lua = lua_library();
  lua.luaL_requiref(state, "string", lua.luaopen_string, 1);
  lua.luaL_requiref(state, "table", lua.luaopen_table, 1);
  lua.luaL_requiref(state, "math", lua.luaopen_math, 1);
  lua.luaL_requiref(state, "utf8", lua.luaopen_utf8, 1);
  lua.luaL_requiref(state, "_G", lua.luaopen_base, 1);
  for (const char* name : banned_globals) {
    lua.lua_pushnil(state);
    lua.lua_setfield(state, -2, name);
  }
  lua.lua_createtable(state, 0, 1);
  lua.lua_pushcclosure(state, index_missing_global, 0);
  lua.lua_setfield(state, -2, "__index");
  lua.lua_setmetatable(state, -2);
  push_facts(state, "");
  lua.lua_setglobal(state, "job");
  replace_pattern_functions(state);
  if constexpr (LUA_VERSION_NUM < 504) replace_random_functions(state);
  guard_long_calls(state);
}

}  // namespace spolicy
