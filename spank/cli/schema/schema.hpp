// `spolicy schema`: a JSON Schema of the policy format, from the tables that the loader uses.
#pragma once

#include "spank/cli/common/arguments.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// With a policy, the schema also has that site's own facts, tables and options.
Json policy_schema(const Policy* policy);

ExitStatus run_schema(const Arguments& arguments);

}  // namespace spolicy
