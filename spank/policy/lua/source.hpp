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
  // With job.gres.fpga turned into job["gres.fpga"]. Left alone it would index the text of
  // job.gres, and be nil without a word.
  std::string runnable;
  // The global names that it reads. None are listed if it may bind names of its own.
  std::vector<std::string> globals;
};
LuaSource scan_lua(const Policy& policy, std::string_view source);

// "env" and "partition_info" are no facts, but hold them.
bool is_fact_group(std::string_view name);

}  // namespace spolicy
