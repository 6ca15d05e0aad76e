// Turns a tried fix into a finding's hint and underline.
#pragma once

#include "spank/policy/fixes/trials.hpp"

namespace spolicy {

// `edits` is empty if no fix was found.
void put_fix_in_words(Trials& trials, Finding& finding, const JobEdits& edits);

}  // namespace spolicy
