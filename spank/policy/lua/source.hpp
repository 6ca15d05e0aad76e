// Finds the facts that Lua source names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spank/policy/model/policy.hpp"

namespace spolicy {

struct LuaSource {
  // As written in job.NAME or job["NAME"], whether or not there is such a fact.
  std::vector<std::string> names;
  // The source with job.gres.fpga turned into job["gres.fpga"]. Otherwise Lua would index the text
  // of job.gres, and silently get nil.
  std::string runnable;
  // The global names that it reads. None are listed if it may declare names of its own.
  std::vector<std::string> globals;
};
LuaSource scan_lua(const Policy& policy, std::string_view source);

}  // namespace spolicy
