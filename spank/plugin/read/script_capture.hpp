// Reads the batch script before sbatch does, and leaves the same bytes for sbatch to read.
#pragma once

#include <exception>

#include "parser/read.hpp"

namespace spolicy {

// Bytes that were read from a pipe cannot be put back. The command must exit, or sbatch would
// submit the script without its beginning.
struct ScriptLost : std::exception {};

// Prints an error before it throws ScriptLost.
ScriptText capture_script(const ScriptRequest& request, const Environment& environment);

}  // namespace spolicy
