// Guards the library's functions that can loop for long without running an instruction or
// allocating memory, which is where the time limit is otherwise checked.
#include <fmt/core.h>

#include "spank/policy/lua/run.hpp"

namespace spolicy {
namespace {

// It runs in the guard's own frame, so that its errors name the function as usual.
int call_guarded_function(lua_State* state) {
  return lua_library().lua_tocfunction(state, lua_upvalueindex(1))(state);
}

// No list is longer than this within the limit on memory. But a range can be, and so can the
// length of a table with holes.
void refuse_long_range(lua_State* state, lua_Integer first, lua_Integer last) {
  constexpr lua_Unsigned longest = (most_lua_mebibytes << 20U) / 16;
  if (last <= first || static_cast<lua_Unsigned>(last) - static_cast<lua_Unsigned>(first) < longest)
    return;
  run_of(state).stopped_by =
      Diagnostic{.message = fmt::format("Lua ran past its limit of {} elements to move", longest)};
  stop_lua(state);
}

int guard_move(lua_State* state) {
  const auto& lua = lua_library();
  const lua_Integer first = lua.luaL_checkinteger(state, 2);
  refuse_long_range(state, first, lua.luaL_checkinteger(state, 3));
  return call_guarded_function(state);
}

// table.insert and table.remove move the elements after a position, if they are given one.
template <int arguments_with_position>
int guard_shift(lua_State* state) {
  const auto& lua = lua_library();
  if (lua.lua_gettop(state) >= arguments_with_position && lua.lua_type(state, 1) == LUA_TTABLE) {
    const auto length = static_cast<lua_Integer>(lua.lua_rawlen(state, 1));
    refuse_long_range(state, lua.luaL_optinteger(state, 2, length), length);
  }
  return call_guarded_function(state);
}

// The upvalue is the caller's order function, or nil.
int compare_within_time(lua_State* state) {
  const auto& lua = lua_library();
  stop_lua_if_out_of_time(state);
  if (lua.lua_type(state, lua_upvalueindex(1)) == LUA_TNIL) {
    lua.lua_pushboolean(state, lua.lua_compare(state, 1, 2, LUA_OPLT));
  } else {
    lua.lua_pushvalue(state, lua_upvalueindex(1));
    lua.lua_rotate(state, 1, 1);
    lua.lua_callk(state, 2, 1, 0, nullptr);
  }
  return 1;
}

int guard_sort(lua_State* state) {
  const auto& lua = lua_library();
  const bool has_no_order = lua.lua_type(state, 2) <= LUA_TNIL;
  if (lua.lua_gettop(state) > 0 && (has_no_order || lua.lua_tocfunction(state, 2) != nullptr)) {
    lua.lua_settop(state, 2);
    lua.lua_pushcclosure(state, compare_within_time, 1);
  }
  return call_guarded_function(state);
}

// Lua copies an empty string as many times as it is asked to.
int guard_rep(lua_State* state) {
  const auto& lua = lua_library();
  std::size_t length = 0;
  std::size_t separator_length = 0;
  lua.luaL_checklstring(state, 1, &length);
  lua.luaL_checkinteger(state, 2);
  if (lua.lua_type(state, 3) > LUA_TNIL) lua.luaL_checklstring(state, 3, &separator_length);
  if (length + separator_length > 0) return call_guarded_function(state);
  push_text(state, "");
  return 1;
}

}  // namespace

void guard_long_calls(lua_State* state) {
  replace_lua_function(state, "table", "move", guard_move);
  replace_lua_function(state, "table", "insert", guard_shift<3>);
  replace_lua_function(state, "table", "remove", guard_shift<2>);
  replace_lua_function(state, "table", "sort", guard_sort);
  replace_lua_function(state, "string", "rep", guard_rep);
}

}  // namespace spolicy
