// Finds the Lua that a site's job_submit.lua is written for.
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>

#include "parser/values/cursor.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/cli/filter/filter_child.hpp"
#include "spank/policy/lua/names.hpp"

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

}  // namespace

List lua_versions_for(std::string_view source) {
  List versions{"5.4", "5.3", "5.2", "5.1"};
  const std::string plugin = slurms_lua_plugin();
  std::stable_partition(versions.begin(), versions.end(), [&plugin](const std::string& version) {
    return std::ranges::any_of(lua_library_names(version),
                               [&](auto& name) { return has_part(plugin, name); });
  });
  const auto paths = lua_paths(source);
  const auto calls = [&paths](std::string_view names) {
    return std::ranges::any_of(paths, [names](const LuaPath& path) {
      return has_word(names, path.name) || has_word(names, path.variable());
    });
  };
  const bool needs_5_1 = calls(
      "unpack loadstring setfenv getfenv table.getn table.maxn math.mod math.pow string.gfind");
  const bool needs_later = calls(
      "table.unpack table.pack table.move math.tointeger math.type math.maxinteger string.pack "
      "utf8 rawlen");
  if (needs_5_1 != needs_later) {
    std::stable_partition(versions.begin(), versions.end(), [&](const std::string& version) {
      return (version == "5.1") == needs_5_1;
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
