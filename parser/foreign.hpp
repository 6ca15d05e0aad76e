// sbatch's translation of other schedulers' directives into its own options.
#pragma once

#include "parser/directives.hpp"
#include "parser/settings.hpp"

namespace spolicy {

MaybeHalt set_foreign_options(const DirectiveWords& directives, Settings& settings);

// The value of "#PBS -l".
MaybeHalt set_pbs_resources(const Given& list, Settings& settings);

}  // namespace spolicy
