// Finds the Lua that a site's job_submit.lua is written for.
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>

#include "parser/values/cursor.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/cli/filter/filter_child.hpp"
#include "spank/policy/lua/tokens.hpp"

namespace spolicy {
namespace {

// As Debian, RHEL and conda-forge name it.
List lua_library_names(const std::string& version) {
  return {fmt::format("liblua{}.so.0", version), fmt::format("liblua-{}.so", version),
          fmt::format("liblua.so.{}", version)};
}

// Slurm's plugin names the library that it was linked to.
std::string slurms_lua_plugin() {
  const auto plugin = find_installation().slurm_plugin("job_submit_lua.so");
  return plugin ? file_text(*plugin).value_or("") : "";
}

struct LuaNeeds {
  bool old_names = false;  // Those that Lua 5.2 dropped.
  bool new_names = false;  // Those that Lua 5.1 lacks.
};

LuaNeeds needs_of_source(std::string_view source) {
  LuaNeeds needs;
  LuaTokens tokens(source);
  std::string name;
  for (LuaToken token = tokens.next(); token.kind != LuaToken::Kind::end; token = tokens.next()) {
    const bool is_dotted =
        token.is(".") || (token.kind == LuaToken::Kind::name && name.ends_with('.'));
    name = (is_dotted ? name : "").append(token.text);
    needs.old_names |= is_keyword(name, {"unpack", "loadstring", "setfenv", "getfenv", "table.getn",
                                         "table.maxn", "math.mod", "math.pow", "string.gfind"});
    needs.new_names |=
        is_keyword(name, {"table.unpack", "table.pack", "table.move", "math.tointeger", "math.type",
                          "math.maxinteger", "string.pack", "utf8", "rawlen"});
  }
  return needs;
}

}  // namespace

List lua_versions_for(std::string_view source) {
  List versions{"5.4", "5.3", "5.2", "5.1"};
  const std::string plugin = slurms_lua_plugin();
  std::stable_partition(versions.begin(), versions.end(), [&plugin](const std::string& version) {
    return std::ranges::any_of(lua_library_names(version),
                               [&](auto& name) { return has_part(plugin, name); });
  });
  const LuaNeeds needs = needs_of_source(source);
  if (needs.old_names != needs.new_names) {
    std::stable_partition(versions.begin(), versions.end(), [&](const std::string& version) {
      return (version == "5.1") == needs.old_names;
    });
  }
  return versions;
}

void* open_lua_version(const std::string& version) {
  for (const std::string& name : lua_library_names(version)) {
    // A C module that the filter requires takes Lua's functions from the global scope.
    if (void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_GLOBAL)) return library;
  }
  return nullptr;
}

}  // namespace spolicy
