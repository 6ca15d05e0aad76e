// Checks that the user, the group and the files that options name exist.
#pragma once

#include "parser/refusals/trial.hpp"

namespace spolicy {

// Turns a submission into a Refusal if it names a user, a group or a file that this host does not
// have. Slurm looks them up while it reads the options, but the parser looks nothing up.
ParseResult refuse_unknown_names(ParseResult reading);

// The result refers to `environment`.
TrialHost trial_host(const Environment& environment);

}  // namespace spolicy
