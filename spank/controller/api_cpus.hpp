// A job's min_cpus. The commands work it out from the options, and a client of the API may set it
// higher, to get CPUs that no option asks for.
#pragma once

#include <optional>

#include "spank/controller/host_lua.hpp"
#include "spank/controller/sight.hpp"
#include "spank/policy/request/quantities.hpp"

namespace spolicy {

// Whether it is surely more than a command would have sent with these numbers, and Slurm heeds it.
bool only_api_asks_for(std::optional<Count> min_cpus, const Quantities& asked, Release release);
// Gives the component such CPUs: as tasks if nothing counts those, and otherwise as larger tasks.
void add_cpus_of_api(const LuaTable& job_desc, Release release, Component& component,
                     Doubts& doubts);

}  // namespace spolicy
