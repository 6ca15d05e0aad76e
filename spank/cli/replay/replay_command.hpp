// `spolicy replay`: reads its flags, and prints the result.
#pragma once

#include "spank/cli/common/arguments.hpp"

namespace spolicy {

ExitStatus run_replay(const Arguments& arguments);

}  // namespace spolicy
