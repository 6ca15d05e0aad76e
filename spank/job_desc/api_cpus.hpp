// A job's min_cpus. The commands work it out from the options, and a client of the API may set it
// higher, to get CPUs that no option asks for.
#pragma once

#include "parser/model/submission.hpp"
#include "spank/job_desc/controller_visibility.hpp"
#include "spank/job_desc/slurm_record.hpp"

namespace spolicy {

// Adds such CPUs to the component: as more tasks if it has no task count, or else as larger tasks.
void add_cpus_of_api(const SlurmRecord& job_desc, Release release, Component& component,
                     UncertainFields& uncertain);

}  // namespace spolicy
