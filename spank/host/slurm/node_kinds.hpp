// Groups a partition's nodes into kinds.
#pragma once

#include <slurm/slurm.h>

#include <span>
#include <string_view>

#include "spank/cluster/model/records.hpp"

namespace spolicy {

struct GroupedNodes {
  NodeKinds nodes;
  HostsByKind hosts;
};
GroupedNodes group_nodes(const partition_info_t& partition, std::span<const node_info_t> nodes);

// A node's GRES as Slurm lists them: "gpu:a100:8(S:0-1),bandwidth:no_consume:4G".
std::vector<NodeGres> parse_node_gres(std::string_view text);

}  // namespace spolicy
