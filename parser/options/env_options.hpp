// Options that come from the environment.
#pragma once

#include <cstddef>

#include "parser/model/environment.hpp"
#include "parser/options/option_store.hpp"

namespace spolicy {

// Keeps only the variables that Slurm's commands look at.
Environment slurm_variables(const Environment& environment);

// sbatch reads $SBATCH_IGNORE_PBS and $SBATCH_DEBUG before anything else. It reads the rest for
// each component, after its directives.
MaybeStop set_early_variables(const Environment& environment, OptionStore& store);
MaybeStop set_variables(const Environment& environment, std::size_t component, OptionStore& store);

}  // namespace spolicy
