// Checks that the user and the group named by --uid and --gid exist.
#pragma once

#include "parser/read.hpp"

namespace spolicy {

// Turns a submission into a Refusal if it names a user or group that this host does not have. Slurm
// looks them up while it reads the options, but the parser has no access to the user database.
ParseResult refuse_unknown_identity(ParseResult reading);

}  // namespace spolicy
