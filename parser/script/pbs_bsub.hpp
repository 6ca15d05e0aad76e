// Translates #PBS and #BSUB directives into sbatch options, as sbatch does.
#pragma once

#include "parser/options/option_store.hpp"
#include "parser/script/directives.hpp"

namespace spolicy {

MaybeStop set_pbs_or_bsub_options(const DirectiveWords& directives, OptionStore& store);

// Translates the value of "#PBS -l", such as "nodes=2:ppn=8,walltime=1:00:00".
MaybeStop set_pbs_resources(const GivenOption& list, OptionStore& store);

}  // namespace spolicy
