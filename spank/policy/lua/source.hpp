// The facts that an expression names. This goes with its last caller.
#pragma once

#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/lua/names.hpp"

namespace spolicy {

struct LuaSource {
  List names;
};

inline LuaSource scan_lua(const Policy& policy, std::string_view source) {
  constexpr std::string_view job = "job.";
  LuaSource scanned;
  for (const LuaPath& path : lua_paths(source)) {
    if (!path.name.starts_with(job)) continue;
    const std::string name = path.name.substr(job.size());
    if (!path.is_indexed || !find_fact(policy, name + ".NAME")) scanned.names.push_back(name);
  }
  return scanned;
}

}  // namespace spolicy
