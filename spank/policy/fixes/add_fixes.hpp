// Gives the findings of a command's decision their tried fixes.
#pragma once

#include "spank/policy/fixes/trials.hpp"

namespace spolicy {

// Each fix removes its finding and brings no other, both alone and together with the others. It
// becomes the finding's hint, unless the rule has its own. A finding with no fix gets a hint that
// names no value. A job with no finding costs nothing.
void add_fixes(Decision& decision, const CommandJob& job);

}  // namespace spolicy
