// `spolicy snapshot`: writes the cluster's records to a file, so that a submission need not ask.
#pragma once

#include "spank/cli/common/arguments.hpp"

namespace spolicy {

ExitStatus run_snapshot(const Arguments& arguments);

}  // namespace spolicy
