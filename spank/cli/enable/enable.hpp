// `spolicy enable` and `spolicy disable`.
#pragma once

#include "spank/cli/common/arguments.hpp"

namespace spolicy {

ExitStatus run_enable(const Arguments& arguments);
ExitStatus run_disable(const Arguments& arguments);

}  // namespace spolicy
