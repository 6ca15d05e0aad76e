#include "spank/policy/lua/library.hpp"

#include <dlfcn.h>

#include <string>

#include "spank/policy/model/diagnostic.hpp"

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SITE_POLICY_ADDRESS_SANITIZER
#endif
#endif

namespace spolicy {
namespace {

// slurmctld and cli_filter/lua may hold another Lua, and ours must call its own functions.
// AddressSanitizer refuses RTLD_DEEPBIND.
#if defined(__SANITIZE_ADDRESS__) || defined(SITE_POLICY_ADDRESS_SANITIZER)
constexpr int own_symbols_first = 0;
#else
constexpr int own_symbols_first = RTLD_DEEPBIND;
#endif

void* found_or_fault(void* address) {
  if (address != nullptr) return address;
  const char* reason = dlerror();
  throw RuleFault({.message = std::string("cannot open " LUA_VERSION ": ") +
                              (reason != nullptr ? reason : LUA_SONAME)});
}

LuaLibrary open_lua_library() {
  void* handle = found_or_fault(dlopen(LUA_SONAME, RTLD_NOW | RTLD_LOCAL | own_symbols_first));
  LuaLibrary library{};
#define SITE_POLICY_LUA_LOAD(name) \
  library.name = reinterpret_cast<decltype(library.name)>(found_or_fault(dlsym(handle, #name)));
  SITE_POLICY_LUA_FUNCTIONS(SITE_POLICY_LUA_LOAD)
#undef SITE_POLICY_LUA_LOAD
  return library;
}

}  // namespace

const LuaLibrary& lua_library() {
  static const LuaLibrary library = open_lua_library();
  return library;
}

}  // namespace spolicy
