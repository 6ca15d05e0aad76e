// The nodes of a partition that a job's --nodelist, --exclude and --constraint leave it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "parser/values/constraint_syntax.hpp"
#include "spank/cluster/fit/demand.hpp"

namespace spolicy {

// Some of the nodes of one kind.
struct NodeGroup {
  const NodeKind* kind;
  std::size_t index;  // Among the partition's kinds.
  Count count;
  Count required = 0;  // Those that --nodelist makes the job take.
};
using NodeGroups = std::vector<NodeGroup>;

Count count_nodes_in(const NodeGroups& groups);

// Nothing if the text is not a plain list of hosts, or is longer than any cluster.
std::optional<std::set<std::string>> hosts_in(std::string_view list);

struct NodeChoice {
  NodeGroups groups;
  std::string description;  // Such as "in --nodelist". Empty if they are all of the partition's.
  std::optional<Obstacle> obstacle;
};
NodeChoice nodes_by_name(const FitContext& context, const Component& component,
                         const Partition& partition, const Demand& demand);

// A term with a count rules no node out, since it is for only some of the job's nodes.
bool meets_constraint(const NodeKind& kind, const FeatureTerms& terms);
// A name in --constraint that no node of the cluster has. Slurm refuses that even in "a|b".
std::optional<Obstacle> unknown_feature(const FitContext& context, std::string_view constraint,
                                        const std::vector<NodeKind>& of_partition);

}  // namespace spolicy
