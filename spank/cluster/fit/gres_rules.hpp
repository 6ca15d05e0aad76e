// Requests for GRES that contradict themselves, which Slurm refuses on any cluster.
#pragma once

#include <vector>

#include "spank/cluster/fit/demand.hpp"

namespace spolicy {

// Whether the controller of some release refuses these numbers together. A fix must avoid that.
bool may_contradict_itself(const Amounts& asked);

// Releases differ in which of these they mend by themselves, so each obstacle is doubtful.
void check_gres_request(const Demand& demand, std::vector<Obstacle>& found);

}  // namespace spolicy
