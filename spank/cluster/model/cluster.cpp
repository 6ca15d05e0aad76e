#include "spank/cluster/model/cluster.hpp"

#include <algorithm>

#include "parser/values/arithmetic.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"

namespace spolicy {

const ClusterRecord& Cluster::record(RecordKind kind, std::string name) {
  std::pair key(kind, std::move(name));
  auto found = records_.find(key);
  if (found == records_.end()) found = records_.emplace(key, source_.fetch(kind, key.second)).first;
  if (!found->second) throw NotKnown();
  return *found->second;
}

const Partition* Cluster::partition(std::string_view name) {
  return std::get_if<Partition>(&record(RecordKind::partition, std::string(name)));
}

const std::vector<NodeKind>& Cluster::nodes_of(const Partition& partition) {
  const auto& nodes = get<NodeKinds>(RecordKind::nodes, partition.name);
  // A partition with no nodes may be waiting for dynamic ones.
  if (!nodes.is_complete || nodes.kinds.empty()) throw NotKnown();
  return nodes.kinds;
}

const std::vector<Names>& Cluster::hosts_of(const Partition& partition) {
  const auto& hosts = get<HostsByKind>(RecordKind::hosts, partition.name).hosts;
  if (hosts.size() != nodes_of(partition).size()) throw NotKnown();
  return hosts;
}

NodeSizeRange Cluster::node_sizes(const Partition& partition) {
  const auto known = source_.node_sizes(partition);
  return known ? *known : sizes_of(nodes_of(partition)).value();
}

Routing Cluster::routing() try {
  return get<Routing>(RecordKind::routing);
} catch (const NotKnown&) {
  return {};
}

const Qos* Cluster::qos(std::string_view name) {
  return std::get_if<Qos>(&record(RecordKind::qos, lower_case(name)));
}

const UserAccounts* Cluster::user(std::string_view name) {
  return std::get_if<UserAccounts>(&record(RecordKind::user, lower_case(name)));
}

Count gres_on(const NodeKind& kind, std::string_view name, const std::optional<std::string>& type) {
  Count sum = 0;
  for (const NodeGres& gres : kind.gres) {
    const bool has_type = !type || gres_type_id(gres.type.value_or("")) == gres_type_id(*type);
    if (gres.name == name && has_type) sum = saturating_sum(sum, gres.count);
  }
  return sum;
}

// An optional with no value is the lesser, so one unknown size makes the least unknown.
void widen(std::optional<NodeSizeRange>& range, const NodeSize& size) {
  if (!range) range = {size, size};
  auto& [least, most] = *range;
  least = {std::min(least.cpus, size.cpus), std::min(least.memory, size.memory),
           std::min(least.gpus, size.gpus)};
  most = {std::max(most.cpus, size.cpus), std::max(most.memory, size.memory),
          std::max(most.gpus, size.gpus)};
}

std::optional<NodeSizeRange> sizes_of(const std::vector<NodeKind>& kinds) {
  std::optional<NodeSizeRange> range;
  for (const NodeKind& kind : kinds) widen(range, {kind.cpus, kind.memory, gres_on(kind, "gpu")});
  return range;
}

void sort_unique(Names& names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

Names features_of(const std::vector<NodeKind>& kinds) {
  Names names;
  for (const NodeKind& kind : kinds) {
    names.insert(names.end(), kind.features.begin(), kind.features.end());
  }
  sort_unique(names);
  return names;
}

Names gres_names_of(const std::vector<NodeKind>& kinds) {
  Names names;
  for (const NodeKind& kind : kinds) {
    for (const NodeGres& gres : kind.gres) names.push_back(gres.name);
  }
  sort_unique(names);
  return names;
}

Names gres_types_of(const std::vector<NodeKind>& kinds, std::string_view name) {
  Names types;
  for (const NodeKind& kind : kinds) {
    for (const NodeGres& gres : kind.gres) {
      if (gres.name == name && gres.type) types.push_back(*gres.type);
    }
  }
  sort_unique(types);
  return types;
}

std::vector<NodeKind> all_node_kinds(Cluster& cluster) {
  std::vector<NodeKind> all;
  for (const std::string& name : cluster.partitions().names) {
    const Partition* partition = cluster.partition(name);
    if (partition == nullptr || partition->node_list.empty()) continue;
    const auto& kinds = cluster.nodes_of(*partition);
    all.insert(all.end(), kinds.begin(), kinds.end());
  }
  return all;
}

}  // namespace spolicy
