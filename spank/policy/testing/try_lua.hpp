// Runs each of a policy's Lua expressions on a few ordinary jobs, so that an administrator meets a
// mistake before users do.
#pragma once

#include <vector>

#include "parser/model/release.hpp"
#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

struct LuaMistakes {
  std::vector<Diagnostic> errors;
  // It failed on every job, but its rule applies to none of them.
  std::vector<Diagnostic> warnings;
};
LuaMistakes try_lua_on_ordinary_jobs(const Policy& policy, PolicyCache& cache, Release release);

}  // namespace spolicy
