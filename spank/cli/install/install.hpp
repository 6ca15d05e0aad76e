// `spolicy install`: checks a policy and puts it in place.
#pragma once

#include "spank/cli/common/arguments.hpp"

namespace spolicy {

ExitStatus run_install(const Arguments& arguments);

}  // namespace spolicy
