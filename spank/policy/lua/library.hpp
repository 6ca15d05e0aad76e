// The distribution's Lua 5.4, opened when a rule first needs it.
#pragma once

#include <lua.hpp>

namespace spolicy {

// clang-format off
#define SITE_POLICY_LUA_FUNCTIONS(X)                                                              \
  X(lua_newstate) X(lua_close) X(lua_sethook) X(lua_pcallk) X(lua_error)             \
  X(lua_settop) X(lua_type) X(lua_typename) X(lua_toboolean) X(lua_tolstring) X(lua_tonumberx)    \
  X(lua_pushnil) X(lua_pushboolean) X(lua_pushinteger) X(lua_pushnumber) X(lua_pushlstring)       \
  X(lua_pushcclosure) X(lua_createtable) X(lua_setfield) X(lua_rawseti)            \
  X(lua_setglobal) X(lua_setmetatable) X(lua_getallocf) X(luaL_loadbufferx) X(luaL_requiref)      \
  X(luaopen_base) X(luaopen_string) X(luaopen_table) X(luaopen_math) X(luaopen_utf8)
// clang-format on

struct LuaLibrary {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define SITE_POLICY_LUA_MEMBER(name) decltype(&::name) name;
  SITE_POLICY_LUA_FUNCTIONS(SITE_POLICY_LUA_MEMBER)
#undef SITE_POLICY_LUA_MEMBER
};

// Throws RuleFault if it is not installed.
const LuaLibrary& lua_library();

}  // namespace spolicy
