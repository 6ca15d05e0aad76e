#include "spank/cluster/fit/node_choice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/constraint.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/wording.hpp"

namespace spolicy {
namespace {

using HostSet = std::set<std::string>;

bool is_a_node(Cluster& cluster, const std::string& host) {
  return std::ranges::any_of(cluster.partitions().names, [&](const std::string& name) {
    const Partition* partition = cluster.partition(name);
    return partition != nullptr && contains_host(partition->node_list, host);
  });
}

// Slurm also takes a node's host name and a set of nodes, which the records lack. And from 23.02 it
// may choose among the listed nodes.
Obstacle foreign_host(Cluster& cluster, const Partition& partition, const std::string& host,
                      bool is_required) {
  return {Check::hosts,
          {},
          fmt::format("the {} partition has no node {}; its nodes are {}", partition.name,
                      quoted_name(host), quoted_name(partition.node_list)),
          "nodelist",
          {{{"nodelist", std::nullopt}}},
          !is_required || !is_a_node(cluster, host)};
}

bool has_feature(const NodeKind& kind, std::string_view name) {
  return std::ranges::find(kind.features, name) != kind.features.end();
}

void rename_feature(FeatureTerms& terms, std::string_view from, std::string_view to) {
  for (FeatureTerm& term : terms) {
    if (term.name == from) term.name = to;
    rename_feature(term.inside, from, to);
  }
}

}  // namespace

Count count_nodes_in(const NodeGroups& groups) {
  Count sum = 0;
  for (const NodeGroup& group : groups) sum += group.count;
  return sum;
}

std::optional<HostSet> hosts_in(std::string_view list) {
  constexpr Count most_hosts = 100'000;
  if (list.find_first_of("/{") != std::string_view::npos) return std::nullopt;
  HostSet hosts;
  Count seen = 0;
  const bool is_whole = for_each_host(list, [&](const std::string& host) {
    hosts.insert(host);
    return ++seen <= most_hosts;
  });
  return is_whole ? std::optional(std::move(hosts)) : std::nullopt;
}

NodeChoice nodes_by_name(const FitContext& context, const Component& component,
                         const Partition& partition, const Demand& demand) {
  const auto& kinds = context.cluster.nodes_of(partition);
  NodeChoice choice;
  for (std::size_t at = 0; at < kinds.size(); ++at) {
    choice.groups.push_back({&kinds[at], at, kinds[at].count});
  }
  HostSet listed = hosts_in(component.text("nodelist").value_or("")).value_or(HostSet{});
  const HostSet excluded = hosts_in(component.text("exclude").value_or("")).value_or(HostSet{});
  if (listed.empty() && excluded.empty()) return choice;

  const bool only_listed = std::ssize(listed) >= demand.most_nodes;
  const bool all_listed = std::ssize(listed) <= demand.least_nodes;
  const Count before = count_nodes_in(choice.groups);
  for (NodeGroup& group : choice.groups) {
    group.count = 0;
    for (const std::string& host : context.cluster.hosts_of(partition)[group.index]) {
      const bool is_listed = listed.erase(host) > 0;
      if (is_listed && all_listed) ++group.required;
      if (is_listed || (!only_listed && !excluded.contains(host))) ++group.count;
    }
  }
  std::erase_if(choice.groups, [](const NodeGroup& group) { return group.count == 0; });
  if (!listed.empty())
    choice.obstacle = foreign_host(context.cluster, partition, *listed.begin(), all_listed);
  if (count_nodes_in(choice.groups) < before) {
    choice.description = only_listed ? "in --nodelist" : "outside --exclude";
  }
  return choice;
}

bool meets_constraint(const NodeKind& kind, const FeatureTerms& terms) {
  bool meets = true;
  for (const FeatureTerm& term : terms) {
    const bool holds =
        term.count || (term.kind == FeatureTerm::Kind::name ? has_feature(kind, term.name)
                                                            : meets_constraint(kind, term.inside));
    meets = term.joined_by == '&' ? meets && holds : meets || holds;
  }
  return meets;
}

std::optional<Obstacle> unknown_feature(const FitContext& context, std::string_view constraint,
                                        const std::vector<NodeKind>& of_partition) {
  const Names here = features_of(of_partition);
  Names asked = feature_names(constraint);
  std::erase_if(asked, [&](const auto& name) { return std::ranges::binary_search(here, name); });
  if (asked.empty()) return std::nullopt;
  const Names anywhere = features_of(all_node_kinds(context.cluster));
  const auto unknown = std::ranges::find_if(
      asked, [&](const auto& name) { return !std::ranges::binary_search(anywhere, name); });
  if (unknown == asked.end()) return std::nullopt;

  // A node that is in no partition may have it, and Slurm then takes the name.
  Obstacle obstacle{.check = Check::feature_name,
                    .subject = *unknown,
                    .message = fmt::format(
                        "no node has the feature {}; {}", quoted_name(*unknown),
                        here.empty() ? "those of the job's partition have no features"
                                     : "those of the job's partition have " + names_listed(here)),
                    .options = "constraint",
                    .is_doubtful = true};
  if (const auto meant = nearest(lower_case(*unknown), anywhere)) {
    FeatureTerms terms = parse_constraint(constraint).value_or(FeatureTerms{});
    rename_feature(terms, *unknown, *meant);
    obstacle.suggestions.push_back({{"constraint", to_text(terms)}});
  }
  obstacle.suggestions.push_back({{"constraint", std::nullopt}});
  return obstacle;
}

}  // namespace spolicy
