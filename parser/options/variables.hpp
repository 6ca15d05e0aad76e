// Options that come from the environment.
#pragma once

#include <cstddef>

#include "parser/model/environment.hpp"
#include "parser/options/settings.hpp"

namespace spolicy {

// The few entries that Slurm's commands look at.
Environment slurm_variables(const Environment& environment);

// sbatch reads $SBATCH_IGNORE_PBS and $SBATCH_DEBUG before anything else. It reads the rest for
// each component, after its directives.
MaybeHalt set_early_variables(const Environment& environment, Settings& settings);
MaybeHalt set_variables(const Environment& environment, std::size_t component, Settings& settings);

// Adds what the command puts into its own environment after a component, and reads for the next.
void export_to_next_component(const Component& component, const Settings& settings,
                              Environment& environment);

}  // namespace spolicy
