// sbatch's translation of other schedulers' directives into its own options.
#pragma once

#include "parser/options/settings.hpp"
#include "parser/script/directives.hpp"

namespace spolicy {

MaybeHalt set_foreign_options(const DirectiveWords& directives, Settings& settings);

// The value of "#PBS -l".
MaybeHalt set_pbs_resources(const GivenOption& list, Settings& settings);

}  // namespace spolicy
