// `spolicy explain`: shows what the plugin would do with one submission.
#pragma once

#include "spank/cli/common/arguments.hpp"

namespace spolicy {

ExitStatus run_explain(const Arguments& arguments);

}  // namespace spolicy
