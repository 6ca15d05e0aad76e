// Requests for GRES that contradict themselves, which Slurm refuses on any cluster.
#pragma once

#include <vector>

#include "spank/cluster/fit/demand.hpp"

namespace spolicy {

// Releases differ in which of these they mend by themselves, so each obstacle is doubtful.
void check_gres_request(const Demand& demand, std::vector<Obstacle>& found);

}  // namespace spolicy
