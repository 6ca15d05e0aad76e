// What the model of the cluster covers. Anything else that can bear on whether a job starts makes
// the obstacles that it touches doubtful.
#pragma once

#include <vector>

#include "spank/cluster/fit/demand.hpp"

namespace spolicy {

// For the obstacles of one prospect. Throws as Cluster does.
void add_doubts(const FitContext& context, const Component& component, const Placement& placement,
                const Demand& demand, std::vector<Obstacle>& found);

}  // namespace spolicy
