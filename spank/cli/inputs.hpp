// What several subcommands take from their arguments. Each function throws CannotRun.
#pragma once

#include <optional>
#include <string>

#include "spank/cli/arguments.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// `named`, or else the installed policy. Either must be there to read.
std::string policy_path(const std::optional<std::string>& named);
// Each --fact NAME=VALUE.
FactValues stated_facts(const Arguments& arguments, const Policy& policy);
// --top N.
std::size_t users_to_list(const Arguments& arguments);

}  // namespace spolicy
