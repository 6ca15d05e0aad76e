// Reads the flags that several subcommands have. Each function throws CannotRun.
#pragma once

#include <optional>
#include <string>

#include "spank/cli/common/arguments.hpp"
#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// `named`, or else the path of the installed policy. It must be readable.
std::string policy_path(const std::optional<std::string>& named);
// Prints the policy's errors, and throws if it has any. A rule with one would be left out unseen.
Policy valid_policy(const std::string& path, PolicyCache& cache);
// The --site-* options and those of other plugins, for the parser.
std::vector<ExtraOption> plugins_options(const Policy& policy);
// Each --fact NAME=VALUE.
FactValues stated_facts(const Arguments& arguments, const Policy& policy);
// --top N.
std::size_t users_to_list(const Arguments& arguments);

}  // namespace spolicy
