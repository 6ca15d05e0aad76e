// The distribution's Lua 5.3 or 5.4, opened when a rule first needs it.
#pragma once

#include <lua.hpp>

namespace spolicy {

// clang-format off
#if LUA_VERSION_NUM >= 504
#define SITE_POLICY_LUA_NEW_USERDATA(X) X(lua_newuserdatauv)
#else
#define SITE_POLICY_LUA_NEW_USERDATA(X) X(lua_newuserdata)
#endif
#define SITE_POLICY_LUA_FUNCTIONS(X)                                                              \
  X(lua_newstate) X(lua_sethook) X(lua_pcallk) X(lua_callk) X(lua_error) X(lua_gc)                \
  X(lua_getallocf) X(lua_getstack) X(lua_getinfo) X(lua_gettop) X(lua_settop) X(lua_rotate)       \
  X(lua_type) X(lua_typename) X(lua_compare) X(lua_rawlen) X(lua_toboolean) X(lua_tolstring)      \
  X(lua_tonumberx) X(lua_tocfunction) X(lua_touserdata) X(lua_pushnil) X(lua_pushboolean)         \
  X(lua_pushinteger) X(lua_pushnumber) X(lua_pushlstring) X(lua_pushcclosure) X(lua_pushvalue)    \
  X(lua_createtable) X(lua_gettable) X(lua_getfield) X(lua_setfield) X(lua_pushfstring)           \
  X(lua_rawgeti) X(lua_rawseti) X(lua_getglobal) X(lua_setglobal) X(lua_setmetatable)             \
  X(luaL_loadbufferx) X(luaL_requiref) X(luaL_error) X(luaL_argerror)  X(luaL_checkstack)         \
  X(luaL_checklstring) X(luaL_checkinteger) X(luaL_optinteger) X(luaL_buffinit)                   \
  X(luaL_addlstring) X(luaL_addvalue) X(luaL_pushresult) X(luaopen_base) X(luaopen_string)        \
  X(luaopen_table) X(luaopen_math) X(luaopen_utf8) X(lua_getmetatable)                            \
  SITE_POLICY_LUA_NEW_USERDATA(X)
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
