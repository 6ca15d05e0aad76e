// `spolicy compare`: reads its flags, and prints the differences.
#pragma once

#include "spank/cli/common/arguments.hpp"

namespace spolicy {

ExitStatus run_compare(const Arguments& arguments);

}  // namespace spolicy
