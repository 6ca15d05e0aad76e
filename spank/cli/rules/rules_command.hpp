// `spolicy rules`: the policy as a page of the site's user guide.
#pragma once

#include "spank/cli/common/arguments.hpp"

namespace spolicy {

ExitStatus run_rules(const Arguments& arguments);

}  // namespace spolicy
