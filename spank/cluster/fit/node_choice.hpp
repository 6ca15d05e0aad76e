// The nodes of a partition that a job's --nodelist, --exclude and --constraint leave it.
#pragma once

#include <map>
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

using HostSet = std::set<std::string>;
// Nothing if the text is not a plain list of hosts, or is longer than any cluster.
std::optional<HostSet> hosts_in(const FitContext& context, std::string_view list);

struct NodeChoice {
  NodeGroups groups;
  std::string description;  // Such as "in --nodelist". Empty if they are all of the partition's.
  std::optional<Obstacle> obstacle;
};

// One job's --nodelist, --exclude and --constraint. A list may have thousands of hosts, so all of
// the job's partitions share one of these.
class NodeRequest {
 public:
  NodeRequest(const FitContext& context, const Component& component);

  NodeChoice nodes_by_name(const Partition& partition, const Demand& demand);
  // A name in --constraint that no node of the cluster has. Slurm refuses that even in "a|b".
  std::optional<Obstacle> unknown_feature(const std::vector<NodeKind>& of_partition);

 private:
  bool is_a_node(const std::string& host);

  const FitContext& context_;
  HostSet listed_;
  HostSet excluded_;
  std::string_view constraint_;
  std::map<std::string, bool> is_a_node_;
  std::optional<Names> features_of_cluster_;
};

// A term with a count rules no node out, since it is for only some of the job's nodes.
bool meets_constraint(const NodeKind& kind, const FeatureTerms& terms);

}  // namespace spolicy
