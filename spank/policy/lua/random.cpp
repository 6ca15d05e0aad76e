// Lua 5.3 draws from the C library's generator, which Slurm uses too and which would carry one
// job's state to the next. So there, math.random gets a generator in Lua's own memory, as 5.4 has.
#include <random>

#include "spank/policy/lua/run.hpp"

namespace spolicy {
namespace {

using Generator = std::minstd_rand;

Generator& generator_of(lua_State* state) {
  return *static_cast<Generator*>(lua_library().lua_touserdata(state, lua_upvalueindex(1)));
}

int math_random(lua_State* state) {
  const auto& lua = lua_library();
  const int arguments = lua.lua_gettop(state);
  if (arguments == 0) {
    lua.lua_pushnumber(state, std::uniform_real_distribution<lua_Number>()(generator_of(state)));
    return 1;
  }
  if (arguments > 2) return lua.luaL_error(state, "wrong number of arguments");
  const lua_Integer least = arguments == 2 ? lua.luaL_checkinteger(state, 1) : 1;
  const lua_Integer most = lua.luaL_checkinteger(state, arguments);
  if (least > most) return lua.luaL_argerror(state, arguments, "interval is empty");
  lua.lua_pushinteger(state, std::uniform_int_distribution(least, most)(generator_of(state)));
  return 1;
}

int math_randomseed(lua_State* state) {
  const lua_Integer seed = lua_library().luaL_optinteger(state, 1, 0);
  generator_of(state).seed(static_cast<Generator::result_type>(seed));
  return 0;
}

}  // namespace

void replace_random_functions(lua_State* state) {
  const auto& lua = lua_library();
  lua.lua_getglobal(state, "math");
  // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): each job seeds it.
  new (lua.lua_newuserdata(state, sizeof(Generator))) Generator;
  lua.lua_pushvalue(state, -1);
  lua.lua_pushcclosure(state, math_random, 1);
  lua.lua_setfield(state, -3, "random");
  lua.lua_pushcclosure(state, math_randomseed, 1);
  lua.lua_setfield(state, -2, "randomseed");
  lua.lua_settop(state, -2);
}

}  // namespace spolicy
