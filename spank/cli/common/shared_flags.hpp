// Reads the flags that several subcommands have. Each function throws CannotRun.
#pragma once

#include <optional>
#include <string>

#include "spank/cli/common/arguments.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// `named`, or else the path of the installed policy. It must be readable.
std::string policy_path(const std::optional<std::string>& named);
// Each --fact NAME=VALUE.
FactValues stated_facts(const Arguments& arguments, const Policy& policy);
// --top N.
std::size_t users_to_list(const Arguments& arguments);

}  // namespace spolicy
