#include "spank/cluster/fit/can_run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/cluster/fit/obstacles.hpp"
#include "spank/cluster/fit/wording.hpp"

namespace spolicy {
namespace {

// Of several partitions, it speaks of the one in which the job gets furthest.
std::optional<Cause> first_cause(Cluster& cluster, const Component& component,
                                 const std::vector<Prospect>& prospects,
                                 const std::function<bool(const Obstacle&)>& counts) {
  const Prospect* chosen = nullptr;
  const Obstacle* obstacle = nullptr;
  for (const Prospect& prospect : prospects) {
    const auto first = std::ranges::find_if(prospect.obstacles, counts);
    if (first == prospect.obstacles.end()) continue;
    if (obstacle == nullptr || first->check > obstacle->check) {
      chosen = &prospect;
      obstacle = &*first;
    }
  }
  if (obstacle == nullptr) return std::nullopt;
  Cause cause{.message = obstacle->message, .obstacle = *obstacle};
  if (chosen->partition != nullptr) cause.partition = chosen->partition->name;
  if (obstacle->check == Check::partition_name) {
    cluster.need_nodes_only_for_hints();
    // Without the nodes, only the name that was meant is sure to be a good hint.
    const bool is_typo =
        nearest(lower_case(obstacle->subject), cluster.partitions().names).has_value();
    if (cluster.spares_nodes() && !is_typo) cause.obstacle->suggestions.clear();
  }
  const auto options = options_behind(*obstacle, component);
  if (!options.empty()) cause.origin = options.front()->origin;
  if (prospects.size() > 1 && std::ranges::all_of(prospects, &Prospect::is_blocked)) {
    cause.message.insert(0, "the job can start in none of its partitions: ");
  }
  return cause;
}

bool takes_all(const FitContext& context, const Reservation& reservation,
               const std::vector<Prospect>& prospects, const Component& component) {
  Cluster& cluster = context.cluster;
  const auto reserved = hosts_in(context, reservation.node_list);
  if (!reserved) throw NotKnown();
  const auto is_reserved = [&](const std::string& host) { return reserved->contains(host); };
  const auto listed = hosts_in(context, component.text("nodelist").value_or(""));
  if (listed && !listed->empty()) return std::ranges::all_of(*listed, is_reserved);
  return std::ranges::all_of(prospects, [&](const Prospect& prospect) {
    context.check_time();
    return std::ranges::all_of(prospect.nodes, [&](const NodeGroup& group) {
      return std::ranges::all_of(cluster.hosts_of(*prospect.partition)[group.index], is_reserved);
    });
  });
}

}  // namespace

bool never_starts(const FitContext& context, const std::vector<Prospect>& prospects) {
  if (!std::ranges::all_of(prospects, &Prospect::is_blocked)) return false;
  const auto [is_federated, has_other_filter] = context.cluster.routing();
  const bool is_past_filter =
      context.submission.tasks_counted || context.cluster.settings().is_unconfirmed;
  return !is_federated && (is_past_filter || !has_other_filter);
}

bool can_run(const FitContext& context, const Component& component) try {
  const auto is_open = [](const Prospect& each) { return each.is_complete && !each.is_blocked(); };
  const auto prospects = prospects_of(context, component, is_open);
  if (std::ranges::all_of(prospects, &Prospect::is_blocked))
    return !never_starts(context, prospects);
  if (!is_open(prospects.back()) && !context.cluster.spares_nodes()) throw NotKnown();
  return true;
} catch (const OutOfTime&) {
  return true;
}

bool can_run_without_doubt(const FitContext& context, const Component& component) try {
  const Names& existing = context.cluster.partitions().names;
  const auto exists = [&](const std::string& name) {
    return std::ranges::count(existing, name) > 0;
  };
  if (!std::ranges::all_of(partitions_of(context, component), exists)) return false;
  auto prospects =
      prospects_of(context, component, [](const Prospect& each) { return each.is_clear(); });
  std::erase_if(prospects, [](const Prospect& each) { return !each.obstacles.empty(); });
  if (prospects.empty()) return false;
  if (!prospects.back().is_complete) throw NotKnown();
  return true;
} catch (const OutOfTime&) {
  return true;
}

std::optional<Cause> why_it_cannot_run(const FitContext& context, const Component& component) {
  const auto prospects = prospects_of(context, component);
  if (!never_starts(context, prospects)) return std::nullopt;
  Cluster& cluster = context.cluster;
  auto cause = first_cause(cluster, component, prospects, &Obstacle::explains_no_start);
  if (const ClusterSettings& settings = cluster.settings(); cause && settings.is_unconfirmed) {
    const Count age = std::max<Count>(cluster.now() - settings.snapshot_written, 0) / 60;
    cause->message +=
        fmt::format(" (the snapshot of the cluster is {} old)", count_of(age, "minute"));
  }
  return cause;
}

std::optional<Cause> why_it_was_refused(const FitContext& context, const Component& component,
                                        const std::function<bool(const Obstacle&)>& matches) {
  return first_cause(context.cluster, component, prospects_of(context, component), matches);
}

const Reservation* find_maintenance(const FitContext& context, const Component& component,
                                    Maintenance which) {
  Cluster& cluster = context.cluster;
  const auto& [reservations, is_complete] = cluster.reservations();
  if (!is_complete) throw NotKnown();
  std::vector<const Reservation*> found;
  for (const Reservation& each : reservations) {
    const bool is_jobs_own = component.text("reservation") == each.name;
    const bool has_begun = each.start <= cluster.now();
    const bool is_wanted =
        which == Maintenance::next ? !has_begun : has_begun && each.end > cluster.now();
    if (each.is_maintenance && is_wanted && !is_jobs_own) found.push_back(&each);
  }
  if (found.empty()) return nullptr;
  std::ranges::sort(found, {}, &Reservation::start);

  for (const std::string& name : partitions_of(context, component)) {
    // This throws if the nodes are not known. Once they are fetched, none is spared.
    if (const Partition* partition = cluster.partition(name)) cluster.nodes_of(*partition);
  }
  auto prospects = prospects_of(context, component);
  std::erase_if(prospects, [](const Prospect& each) { return each.nodes.empty(); });
  if (prospects.empty()) return nullptr;
  const auto next = std::ranges::find_if(found, [&](const Reservation* each) {
    return takes_all(context, *each, prospects, component);
  });
  return next != found.end() ? *next : nullptr;
}

}  // namespace spolicy
