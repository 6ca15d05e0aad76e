#include "spank/cli/why/nodes_now.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "parser/model/release_differences.hpp"
#include "parser/values/hostlist.hpp"
#include "spank/cluster/fit/demand.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/slurm/node_kinds.hpp"

namespace spolicy {
namespace {

std::string_view trouble_of(const node_info_t& node) {
  const std::uint32_t state = node.node_state;
  if ((state & NODE_STATE_BASE) == NODE_STATE_DOWN) return "down";
  if ((state & (NODE_STATE_DRAIN | NODE_STATE_FAIL)) != 0) return "drained";
  const bool is_powered = (state & (NODE_STATE_POWERING_UP | NODE_STATE_POWERED_DOWN)) == 0;
  return is_powered && (state & NODE_STATE_NO_RESPOND) != 0 ? "not responding" : "";
}

// A template, since later releases have these in the node's record.
template <class NodeInfo>
std::pair<Count, Count> cpus_and_memory_in_use(void* libslurm, const NodeInfo& node) {
#if SLURM_NODE_HAS_ITS_USAGE
  (void)libslurm;
  return {node.alloc_cpus, static_cast<Count>(node.alloc_memory)};
#else
  auto& get = SLURM_API(libslurm, slurm_get_select_nodeinfo);
  std::uint16_t cpus = 0;
  std::uint64_t memory = 0;
  get(node.select_nodeinfo, SELECT_NODEDATA_SUBCNT, NODE_STATE_ALLOCATED, &cpus);
  get(node.select_nodeinfo, SELECT_NODEDATA_MEM_ALLOC, NODE_STATE_ALLOCATED, &memory);
  return {cpus, static_cast<Count>(memory)};
#endif
}

// Whether the job could start nowhere, if it had to keep off these nodes.
bool needs_any_of(const Names& hosts, const FitContext& context, const Component& component) {
  const std::string_view listed = component.text("nodelist").value_or("");
  const auto is_listed = [listed](const std::string& host) { return contains_host(listed, host); };
  if (hosts.empty() || std::ranges::any_of(hosts, is_listed)) return !hosts.empty();
  Component without{component.options};
  const std::string excluded(component.text("exclude").value_or(""));
  without.set({"exclude", join(hosts, ",") + (excluded.empty() ? "" : "," + excluded)});
  return std::ranges::all_of(prospects_of(context, without), [](const Prospect& each) {
    return std::ranges::any_of(each.obstacles, is_about_nodes, &Obstacle::check);
  });
}

NodeWait wait_for_reservation(const reserve_info_t& reservation, const JobInfo& job,
                              std::time_t now) {
  const std::string name = (reservation.flags & RESERVE_FLAG_MAINT) != 0
                               ? fmt::format("maintenance ({})", text_of(reservation.name))
                               : fmt::format("the reservation {}", text_of(reservation.name));
  const std::string end = clock_text(reservation.end_time);
  if (reservation.start_time <= now) return {fmt::format("{} has its nodes until {}", name, end)};
  const Count minutes = (reservation.start_time - now) / 60;
  NodeWait wait{
      fmt::format("{} takes its nodes from {} to {}, and the job would not end before. "
                  "The longest time that could start now is {}",
                  name, clock_text(reservation.start_time), end, to_text(Minutes::of(minutes)))};
  // The user needs a moment to run the command, and Slurm to start the job.
  constexpr Count margin = 5;
  if (minutes >= 2 * margin && job.time_min == 0)
    wait.time_that_fits = Minutes::of(minutes - margin);
  return wait;
}

}  // namespace

void NodesNow::load() {
  if (!nodes_.empty()) return;
  const auto all = records_.nodes();
  for (const node_info_t& node : all) {
    if (node.name == nullptr) continue;
    const auto [cpus, memory] = cpus_and_memory_in_use(records_.libslurm(), node);
    NodeKind free{.cpus = node.cpus_efctv - cpus,
                  .memory = Mebibytes::of(
                      static_cast<Count>(node.real_memory - node.mem_spec_limit) - memory),
                  .gres = parse_node_gres(text_of(node.gres))};
    NodeKind used{.gres = parse_node_gres(text_of(node.gres_used))};
    nodes_.emplace(node.name,
                   Node{&node, trouble_of(node), std::move(free), std::move(used), cpus == 0});
  }
  for (const reserve_info_t& reservation : records_.reservations()) {
    if (reservation.core_spec_cnt > 0) continue;  // It leaves a part of each node to others.
    for_each_host(text_of(reservation.node_list), [&](const std::string& host) {
      if (const auto node = nodes_.find(host); node != nodes_.end())
        node->second.reservations.push_back(&reservation);
      return true;
    });
  }
}

NodesNow::Nodes NodesNow::nodes_for(const FitContext& context, const Component& component,
                                    const Prospect& prospect) {
  load();
  const auto hosts_of = [&](const char* option) {
    return hosts_in(context, component.text(option).value_or("")).value_or(HostSet{});
  };
  const HostSet listed = hosts_of("nodelist");
  const HostSet excluded = hosts_of("exclude");
  const bool only_listed = count_nodes_in(prospect.nodes) <= std::ssize(listed);
  Nodes nodes;
  for (const NodeGroup& group : prospect.nodes) {
    const Names& hosts = context.cluster.hosts_of(*prospect.partition)[group.index];
    Nodes& of_kind = by_kind_[&hosts];
    while (of_kind.size() < hosts.size()) of_kind.push_back(&nodes_.at(hosts[of_kind.size()]));
    for (std::size_t at = 0; at < hosts.size(); ++at) {
      if (listed.contains(hosts[at]) || (!only_listed && !excluded.contains(hosts[at])))
        nodes.push_back(of_kind[at]);
    }
  }
  return nodes;
}

std::optional<NodeWait> NodesNow::unavailable(const FitContext& context, const Component& component,
                                              const std::vector<Prospect>& prospects,
                                              const JobInfo& job) {
  const std::time_t now = context.cluster.now();
  const std::time_t end = now + std::time_t{job.time_min != 0 ? job.time_min : job.time_limit} * 60;
  Names out;
  std::map<std::pair<std::string_view, std::string_view>, Names> by_trouble;
  std::map<std::pair<std::time_t, const reserve_info_t*>, Names> by_start;
  for (const Prospect& prospect : prospects) {
    if (prospect.is_blocked()) continue;
    if (prospect.nodes.empty()) throw NotKnown();
    for (const Node* node : nodes_for(context, component, prospect)) {
      if (!node->trouble.empty()) {
        by_trouble[{node->trouble, text_of(node->record->reason)}].emplace_back(node->record->name);
        out.emplace_back(node->record->name);
      }
      for (const reserve_info_t* each : node->reservations) {
        if (job.resv_name == nullptr && each->start_time < end && each->end_time > now)
          by_start[{each->start_time, each}].emplace_back(node->record->name);
      }
    }
  }
  if (needs_any_of(out, context, component)) {
    constexpr std::size_t most_shown = 3;
    Names parts;
    for (auto& [trouble, hosts] : by_trouble) {
      sort_unique(hosts);
      parts.push_back(fmt::format("{} {} {}", names_listed(hosts), hosts.size() == 1 ? "is" : "are",
                                  trouble.first));
      if (!trouble.second.empty()) parts.back() += " (" + quoted_name(trouble.second) + ")";
    }
    if (parts.size() > most_shown) {
      parts.resize(most_shown);
      parts.emplace_back("and others");
    }
    return NodeWait{"it needs nodes that are out of service: " + join(parts, "; ")};
  }
  for (const auto& [start, hosts] : by_start) {
    out.insert(out.end(), hosts.begin(), hosts.end());
    if (needs_any_of(out, context, component)) return wait_for_reservation(*start.second, job, now);
  }
  return std::nullopt;
}

std::string NodesNow::shortage(const FitContext& context, const Component& component,
                               const Prospect& prospect) {
  if (prospect.nodes.empty()) throw NotKnown();
  Nodes nodes = nodes_for(context, component, prospect);
  std::erase_if(nodes, [now = context.cluster.now()](const Node* node) {
    const auto is_on = [now](const reserve_info_t* each) { return each->start_time <= now; };
    return !node->trouble.empty() || std::ranges::any_of(node->reservations, is_on);
  });
  const Demand demand = demand_of(context, component, {*prospect.partition}, std::nullopt);
  const std::string place =
      fmt::format("the {} that can run it in the {} partition",
                  nodes.size() == 1 ? "one node" : count_of(std::ssize(nodes), "node"),
                  prospect.partition->name);
  std::string found;
  const auto check = [&](Count on_each, Count in_job, const auto& free, const auto& text) {
    Count most = 0;
    Count sum = 0;
    for (const Node* node : nodes) {
      const Count amount = std::max<Count>(free(*node), 0);
      most = std::max(most, amount);
      sum += amount;
    }
    if (!found.empty()) return;
    if (sum < in_job) {
      found = fmt::format("it needs {}, with {} free on {}", text(in_job),
                          sum == 0 ? "none" : "only " + text(sum), place);
    } else if (most < on_each) {
      found = fmt::format("it needs {} on one node, with at most {} free on any of {}",
                          text(on_each), text(most), place);
    }
  };
  for (const GresDemand& gres : demand.gres) {
    check(
        gres.on_each_node, gres.in_job,
        [&](const Node& node) {
          return gres_on(node.free, gres.name, gres.asked.type) -
                 gres_on(node.used, gres.name, gres.asked.type);
        },
        [&](Count count) { return gres_count_text(count, gres.name, gres.asked.type); });
  }
  check(
      demand.cpus_on_each_node, demand.cpus_in_job(),
      [](const Node& node) { return node.free.cpus; },
      [](Count count) { return count_of(count, "CPU"); });
  if (prospect.partition->memory_is_consumable) {
    check(
        demand.memory_on_each_node(), demand.memory_in_job(),
        [](const Node& node) { return node.free.memory.count; },
        [](Count size) { return to_text(Mebibytes::of(size)) + " of memory"; });
  }
  if (demand.whole_nodes || demand.takes_all_memory) {
    check(
        0, demand.least_nodes, [](const Node& node) { return node.is_idle ? 1 : 0; },
        [](Count count) { return count_of(count, "whole node"); });
  }
  return found;
}

}  // namespace spolicy
