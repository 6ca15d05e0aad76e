// The users and groups that --uid and --gid name.
#pragma once

#include "parser/read.hpp"

namespace spolicy {

// A Refusal in place of a submission that names a user or group which this machine lacks. Slurm
// looks them up as it reads the options; the parser cannot.
ParseResult refuse_unknown_identity(ParseResult reading);

}  // namespace spolicy
