#include "spank/cluster/fit/node_choice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/constraint.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/wording.hpp"

namespace spolicy {
namespace {

// Slurm also takes a node's host name and a set of nodes, which the records lack. And from 23.02 it
// may choose among the listed nodes.
Obstacle foreign_host(const Partition& partition, const std::string& host, bool is_certain) {
  return {Check::hosts,
          {},
          fmt::format("the {} partition has no node {}; its nodes are {}", partition.name,
                      quoted_name(host), quoted_name(partition.node_list)),
          "nodelist",
          {},
          !is_certain};
}

bool has_feature(const NodeKind& kind, std::string_view name) {
  return std::ranges::find(kind.features, name) != kind.features.end();
}

}  // namespace

Count count_nodes_in(const NodeGroups& groups) {
  Count sum = 0;
  for (const NodeGroup& group : groups) sum += group.count;
  return sum;
}

std::optional<HostSet> hosts_in(const FitContext& context, std::string_view list) {
  constexpr Count most_hosts = 100'000;
  if (list.find_first_of("/{") != std::string_view::npos) return std::nullopt;
  HostSet hosts;
  Count seen = 0;
  const bool is_whole = for_each_host(list, [&](const std::string& host) {
    context.check_time();
    hosts.insert(hosts.end(), host);
    return ++seen <= most_hosts;
  });
  return is_whole ? std::optional(std::move(hosts)) : std::nullopt;
}

NodeRequest::NodeRequest(const FitContext& context, const Component& component)
    : context_(context),
      listed_(hosts_in(context, component.text("nodelist").value_or("")).value_or(HostSet{})),
      excluded_(hosts_in(context, component.text("exclude").value_or("")).value_or(HostSet{})),
      constraint_(component.text("constraint").value_or("")) {}

bool NodeRequest::is_a_node(const std::string& host) {
  if (const auto known = is_a_node_.find(host); known != is_a_node_.end()) return known->second;
  Cluster& cluster = context_.cluster;
  const bool is_found = std::ranges::any_of(cluster.partitions().names, [&](const auto& name) {
    context_.check_time();
    const Partition* partition = cluster.partition(name);
    return partition != nullptr && contains_host(partition->node_list, host);
  });
  return is_a_node_[host] = is_found;
}

NodeChoice NodeRequest::nodes_by_name(const Partition& partition, const Demand& demand) {
  const auto& kinds = context_.cluster.nodes_of(partition);
  NodeChoice choice;
  for (std::size_t at = 0; at < kinds.size(); ++at) {
    choice.groups.push_back({&kinds[at], at, kinds[at].count});
  }
  if (listed_.empty() && excluded_.empty()) return choice;

  const bool only_listed = std::ssize(listed_) >= demand.most_nodes;
  const bool all_listed = std::ssize(listed_) <= demand.least_nodes;
  const Count before = count_nodes_in(choice.groups);
  const auto& hosts = context_.cluster.hosts_of(partition);
  std::set<std::string_view> listed_here;
  for (NodeGroup& group : choice.groups) {
    group.count = 0;
    for (const std::string& host : hosts[group.index]) {
      const bool is_listed = listed_.contains(host);
      if (is_listed) listed_here.insert(host);
      if (is_listed && all_listed) ++group.required;
      if (is_listed || (!only_listed && !excluded_.contains(host))) ++group.count;
    }
  }
  std::erase_if(choice.groups, [](const NodeGroup& group) { return group.count == 0; });
  const auto foreign = std::ranges::find_if(
      listed_, [&listed_here](const std::string& host) { return !listed_here.contains(host); });
  if (foreign != listed_.end()) {
    choice.obstacle = foreign_host(partition, *foreign, all_listed && is_a_node(*foreign));
  }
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

std::optional<Obstacle> NodeRequest::unknown_feature(const std::vector<NodeKind>& of_partition) {
  const Names here = features_of(of_partition);
  Names asked = feature_names(constraint_);
  std::erase_if(asked, [&](const auto& name) { return std::ranges::binary_search(here, name); });
  if (asked.empty()) return std::nullopt;
  if (!features_of_cluster_) features_of_cluster_ = features_of(all_node_kinds(context_.cluster));
  const Names& anywhere = *features_of_cluster_;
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
    obstacle.suggestions.push_back(
        {change_to("constraint", with_word_replaced(std::string(constraint_), *unknown, *meant))});
  }
  return obstacle;
}

}  // namespace spolicy
