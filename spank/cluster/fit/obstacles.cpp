#include "spank/cluster/fit/obstacles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/coverage.hpp"
#include "spank/cluster/fit/gres_rules.hpp"
#include "spank/cluster/fit/limits.hpp"
#include "spank/cluster/fit/node_fit.hpp"
#include "spank/cluster/fit/wording.hpp"

namespace spolicy {
namespace {

Names names_in(const Component& component, std::string_view option) {
  // A longer list is no real job's, and each name costs a look-up.
  constexpr std::size_t most_names = 256;
  Names names;
  std::set<std::string_view> seen;
  for (const std::string_view name : split(component.text(option).value_or(""), ',')) {
    if (seen.insert(name).second) names.emplace_back(name);
    if (names.size() > most_names) throw NotKnown();
  }
  return names;
}

// One empty entry if the job names none.
std::vector<std::optional<std::string>> qos_names_of(const Component& component) {
  const Names names = names_in(component, "qos");
  if (names.empty()) return {std::nullopt};
  return {names.begin(), names.end()};
}

// For a name in a list. Each fix has another name in its place.
Obstacle unknown_name(Check check, std::string_view what, const std::string& option,
                      const Component& component, const std::string& name, const Names& known) {
  Obstacle obstacle{check, name,
                    fmt::format("there is no {} {}; {}", what, quoted_name(name),
                                known.empty() ? "the cluster has none"
                                              : "the cluster has " + names_listed(known)),
                    option};
  for (const std::string& other : by_likeness(name, known)) {
    const std::string typed(component.text(option).value_or(""));
    obstacle.suggestions.push_back(
        {change_to(option, with_word_replaced(typed, name, other).value_or(other))});
  }
  // Any partition may do, but another licence or reservation is no use unless this was a typo.
  if (check != Check::partition_name) {
    obstacle.suggestions.resize(nearest(lower_case(name), known) ? 1 : 0);
  }
  return obstacle;
}

Names visible_partitions(Cluster& cluster) {
  Names names = cluster.partitions().names;
  std::erase_if(names, [&cluster](const std::string& name) {
    const Partition* partition = cluster.partition(name);
    return partition == nullptr || partition->is_hidden;
  });
  return names;
}

void check_reservations(Cluster& cluster, const Component& component,
                        std::vector<Obstacle>& found) {
  for (const std::string& name : names_in(component, "reservation")) {
    const auto& [reservations, is_complete] = cluster.reservations();
    if (std::ranges::find(reservations, name, &Reservation::name) != reservations.end()) continue;
    Names known;
    for (const Reservation& each : reservations) {
      if (!each.is_maintenance) known.push_back(each.name);
    }
    found.push_back(
        unknown_name(Check::reservation, "reservation", "reservation", component, name, known));
    found.back().is_doubtful = !is_complete;
  }
}

// Empty if the job would take any one of them, as with "a|b".
Tres licenses_asked(const Component& component) {
  const std::string_view text = component.text("licenses").value_or("");
  Tres asked;
  if (text.find_first_of("|(") != std::string_view::npos) return asked;
  for (const Resource& each : parse_licenses(text)) {
    asked[each.name] = saturating_sum(asked[each.name], each.count);
  }
  return asked;
}

void check_licenses(Cluster& cluster, const Component& component, std::vector<Obstacle>& found) {
  for (const auto& [name, count] : licenses_asked(component)) {
    const Tres& totals = cluster.licenses();
    const auto total = totals.find(name);
    if (total == totals.end()) {
      Names known;
      for (const auto& each : totals) known.push_back(each.first);
      found.push_back(unknown_name(Check::license, "licence", "licenses", component, name, known));
      return;
    }
    if (count > total->second) {
      found.push_back({Check::license, name,
                       fmt::format("the cluster has {}, and the job asks for {}",
                                   count_of(total->second, name + " licence"), count),
                       "licenses"});
    }
  }
}

bool has_partition_association(const FitContext& context) {
  const UserAccounts* user = accounts_of_user(context);
  return user != nullptr && std::ranges::any_of(user->associations, [](auto& each) {
           return each.partition.has_value();
         });
}

// For a job whose QOS is not known. It lifts each limit of a partition that any QOS does.
Qos most_lenient_qos(Cluster& cluster) try {
  Qos lenient;
  for (const std::string& name : cluster.qos_names()) {
    const Qos* qos = cluster.qos(name);
    if (qos == nullptr) throw NotKnown();
    lenient.overrides_max_time = lenient.overrides_max_time || qos->overrides_max_time;
    lenient.overrides_max_nodes = lenient.overrides_max_nodes || qos->overrides_max_nodes;
    lenient.overrides_min_nodes = lenient.overrides_min_nodes || qos->overrides_min_nodes;
  }
  return lenient;
} catch (const NotKnown&) {
  return {.overrides_max_time = true, .overrides_max_nodes = true, .overrides_min_nodes = true};
}

Prospect prospect_in(const FitContext& context, const Component& component, NodeRequest& nodes,
                     const Partition& partition, const std::optional<std::string>& qos) {
  context.check_time();
  Cluster& cluster = context.cluster;
  // Slurm takes the association from one of the partitions, for all of them.
  const bool is_one_of_several = has_part(component.text("partition").value_or(""), ",");
  Prospect prospect{&partition};
  std::vector<Obstacle>& found = prospect.obstacles;
  const auto if_known = [&prospect](const auto& check) {
    try {
      check();
      return true;
    } catch (const NotKnown&) {
      prospect.is_complete = false;
      return false;
    }
  };
  Placement placement{partition};
  std::optional<AccountingLimits> limits;
  const bool is_placed = if_known([&] {
    if (is_one_of_several && has_partition_association(context)) throw NotKnown();
    const Placement placed = place_job(context, component, partition, qos, found);
    placement.association = placed.association;
    placement.qos = placed.qos;
  });
  if (!is_placed && qos) if_known([&] { placement.qos = cluster.qos(*qos); });
  if_known([&] {
    if (auto closed = partition_access_obstacle(context, component, placement)) {
      found.push_back(*std::move(closed));
    }
  });
  std::optional<Qos> stand_in;
  if (is_placed || placement.qos != nullptr) {
    if_known([&] { limits.emplace(context, placement); });
  } else {
    placement.qos = &stand_in.emplace(most_lenient_qos(cluster));
  }
  if_known([&] { check_reservations(cluster, component, found); });
  if_known([&] { check_licenses(cluster, component, found); });

  Demand demand =
      demand_of(context, component, placement, limits ? limits->most_nodes() : std::nullopt);
  if (!demand.time && limits) demand.time = limits->max_time();
  check_gres_request(demand, found);
  check_partition_limits(placement, demand, found);
  if_known(
      [&] { prospect.nodes = fit_to_nodes(context, component, nodes, partition, demand, found); });
  if (limits) limits->check(component, demand, prospect.nodes, licenses_asked(component), found);
  add_doubts(context, component, placement, demand, found);
  std::ranges::stable_sort(found, {}, &Obstacle::check);
  return prospect;
}

}  // namespace

std::vector<const GivenOption*> options_behind(const Obstacle& obstacle,
                                               const Component& component) {
  std::vector<const GivenOption*> options;
  for (const std::string_view name : split(obstacle.options, ' ')) {
    const GivenOption* given = component.find(name);
    if (given != nullptr && std::ranges::count(options, given) == 0) options.push_back(given);
  }
  return options;
}

bool Prospect::is_blocked() const {
  return !std::ranges::all_of(obstacles, &Obstacle::is_doubtful);
}

Names partitions_of(const FitContext& context, const Component& component) {
  Cluster& cluster = context.cluster;
  if (Names named = names_in(component, "partition"); !named.empty()) return named;
  const auto& [names, default_name] = cluster.partitions();
  const Names reservations = names_in(component, "reservation");
  Names reserved;
  for (const std::string& name : reservations) {
    const auto& all = cluster.reservations().reservations;
    const auto found = std::ranges::find(all, name, &Reservation::name);
    if (found != all.end() && found->partition) reserved.push_back(*found->partition);
  }
  if (!reserved.empty()) {
    // A job with several is queued in the default partition, and tried in that of each.
    if (reservations.size() > 1 && default_name) reserved.push_back(*default_name);
    sort_unique(reserved);
    return reserved;
  }
  if (cluster.settings().tries_all_partitions) return names;
  return default_name ? Names{*default_name} : Names{};
}

std::vector<Prospect> prospects_of(const FitContext& context, const Component& component,
                                   bool (*is_enough)(const Prospect&)) {
  Cluster& cluster = context.cluster;
  const Names partitions = partitions_of(context, component);
  if (partitions.empty()) {
    const Names known = visible_partitions(cluster);
    return {{.obstacles = {{Check::partition_name,
                            {},
                            "the cluster has no default partition; it has " + names_listed(known),
                            "partition",
                            fixes_by_name("partition", "", known),
                            true}}}};
  }
  for (const std::string& name : partitions) {
    if (cluster.partition(name) != nullptr) continue;
    // The controller shows its gate only the partitions that the user may use.
    if (cluster.settings().is_unconfirmed) throw NotKnown();
    return {{.obstacles = {unknown_name(Check::partition_name, "partition", "partition", component,
                                        name, visible_partitions(cluster))}}};
  }
  const auto each_qos = qos_names_of(component);
  NodeRequest nodes(context, component);
  std::vector<Prospect> prospects;
  for (const std::string& name : partitions) {
    for (const auto& qos : each_qos) {
      prospects.push_back(prospect_in(context, component, nodes, *cluster.partition(name), qos));
      if (is_enough != nullptr && is_enough(prospects.back())) return prospects;
    }
  }
  return prospects;
}

std::vector<Obstacle> obstacles_of(const FitContext& context, const Component& component) {
  const auto progress = [](const Prospect& each) {
    const bool is_clear = each.obstacles.empty();
    return std::tuple(is_clear, !each.is_blocked(),
                      is_clear ? Check{} : each.obstacles.front().check);
  };
  auto prospects = prospects_of(context, component);
  return std::move(std::ranges::max_element(prospects, {}, progress)->obstacles);
}

void find_other_partition(const FitContext& context, const Component& component,
                          const std::function<bool(const std::string&)>& accept) {
  const auto& [all, default_name] = context.cluster.partitions();
  Names names = all;
  std::stable_partition(names.begin(), names.end(),
                        [&usual = default_name](auto& name) { return name == usual; });
  NodeRequest nodes(context, component);
  Component moved{component.options};
  for (const std::string& name : names) {
    const Partition* partition = context.cluster.partition(name);
    if (partition == nullptr || partition->is_hidden || !partition->is_up) continue;
    if (may_exclude_account(context, component, *partition)) continue;
    moved.set({"partition", name});
    const auto is_clear = [&](const std::optional<std::string>& qos) {
      return prospect_in(context, moved, nodes, *partition, qos).is_clear();
    };
    if (std::ranges::any_of(qos_names_of(component), is_clear) && accept(name)) return;
  }
}

}  // namespace spolicy
