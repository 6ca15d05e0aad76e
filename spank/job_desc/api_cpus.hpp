// A job's min_cpus. The commands work it out from the options, and a client of the API may set it
// higher, to get CPUs that no option asks for.
#pragma once

#include <optional>

#include "spank/cluster/amounts.hpp"
#include "spank/controller/slurm_lua.hpp"
#include "spank/job_desc/controller_visibility.hpp"

namespace spolicy {

// Whether it is surely more than a command would have sent with these numbers, and Slurm heeds it.
bool only_api_asks_for(std::optional<Count> min_cpus, const Amounts& asked, Release release);
// Gives the component such CPUs: as tasks if nothing counts those, and otherwise as larger tasks.
void add_cpus_of_api(const LuaTable& job_desc, Release release, Component& component,
                     UncertainFields& doubts);

}  // namespace spolicy
