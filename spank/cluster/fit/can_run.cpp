#include "spank/cluster/fit/can_run.hpp"

#include <algorithm>

#include "spank/cluster/fit/obstacles.hpp"

namespace spolicy {
namespace {

// Of several partitions, it speaks of the one in which the job gets furthest.
std::optional<Cause> first_cause(const Component& component, const std::vector<Prospect>& prospects,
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

bool can_run(const FitContext& context, const Component& component) try {
  const auto is_open = [](const Prospect& each) { return each.is_complete && !each.is_blocked(); };
  const auto prospects = prospects_of(context, component, is_open);
  if (std::ranges::all_of(prospects, &Prospect::is_blocked)) return false;
  if (!is_open(prospects.back())) throw NotKnown();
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
  if (!std::ranges::all_of(prospects, &Prospect::is_blocked)) return std::nullopt;
  return first_cause(component, prospects, &Obstacle::explains_no_start);
}

std::optional<Cause> why_it_was_refused(const FitContext& context, const Component& component,
                                        const std::function<bool(const Obstacle&)>& matches) {
  return first_cause(component, prospects_of(context, component), matches);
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

  auto prospects = prospects_of(context, component);
  for (const Prospect& each : prospects) {
    // This throws if the nodes are not known.
    if (each.partition != nullptr) cluster.nodes_of(*each.partition);
  }
  std::erase_if(prospects, [](const Prospect& each) { return each.nodes.empty(); });
  if (prospects.empty()) return nullptr;
  const auto next = std::ranges::find_if(found, [&](const Reservation* each) {
    return takes_all(context, *each, prospects, component);
  });
  return next != found.end() ? *next : nullptr;
}

}  // namespace spolicy
