// Whether a partition's nodes can hold a job.
#pragma once

#include <vector>

#include "spank/cluster/fit/node_choice.hpp"

namespace spolicy {

// Gives the nodes that could take a part of the job, and adds the first request that rules out too
// many. Throws as Cluster does.
NodeGroups fit_to_nodes(const FitContext& context, const Component& component, NodeRequest& request,
                        const Partition& partition, const Demand& demand,
                        std::vector<Obstacle>& found);

}  // namespace spolicy
