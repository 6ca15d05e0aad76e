// Reads the batch script before sbatch does, and leaves the same bytes for sbatch to read.
#pragma once

#include "parser/read.hpp"

namespace spolicy {

// If what it took from a pipe cannot be handed back, it says so and ends the command.
ScriptText capture_script(const ScriptRequest& request, const Environment& environment);

}  // namespace spolicy
