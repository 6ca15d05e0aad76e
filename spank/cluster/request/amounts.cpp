#include "spank/cluster/request/amounts.hpp"

#include <algorithm>
#include <utility>

#include "parser/conflicts/env_overrides.hpp"
#include "parser/model/release_differences.hpp"
#include "parser/options/option_queries.hpp"
#include "parser/values/arithmetic.hpp"
#include "parser/values/constraint.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/resources.hpp"

namespace spolicy {
namespace {

template <class Parse>
auto parsed_option(const Component& component, std::string_view option, Parse parse) {
  const auto text = component.text(option);
  return text ? parse(*text) : std::nullopt;
}

std::optional<Count> if_positive(std::optional<Count> count) {
  return count > 0 ? count : std::nullopt;
}

// A typed --hint first clears all three levels, and one from a variable does not.
void apply_hints(const Component& component, Topology& topology) {
  if (is_typed(component, "hint")) topology = {};
  auto& [sockets, cores, threads] = topology;
  for (Cursor rest{component.text("hint").value_or("")}; !rest.done();) {
    const std::string_view hint = rest.take_field(",;");
    if (is_keyword(hint, {"compute_bound"})) sockets = cores = std::nullopt;
    if (is_keyword(hint, {"memory_bound"})) cores = 1;
    threads = is_keyword(hint, {"multithread"}) ? std::nullopt : std::optional<Count>(1);
  }
}

Topology typed_topology(const Component& component, Release release) {
  Topology topology;
  for (const auto& given : component.options) {
    auto levels = given.name == "extra-node-info" && given.text ? split(*given.text, ':')
                                                                : std::vector<std::string_view>{};
    for (std::size_t level = 0; level < topology.size(); ++level) {
      if (given.name == topology_options.at(level)) {
        topology.at(level) = positive_option(component, given.name);
      } else if (level < levels.size()) {
        topology.at(level) = if_positive(take_count(levels[level]));
      }
    }
  }
  if (hint_applies(component, release)) apply_hints(component, topology);
  return topology;
}

// --exclusive=user, =mcs and =topo keep other jobs away, but allocate only what the job asks for.
bool takes_whole_nodes(const Component& component) {
  const GivenOption* exclusive = component.find("exclusive");
  return exclusive != nullptr &&
         !is_keyword(exclusive->text.value_or(""), {"user", "mcs", "topo", "oversubscribe"});
}

std::optional<Count> hosts_listed(std::string_view list) {
  return names_only_hosts(list) ? if_positive(count_hosts(list)) : std::nullopt;
}

}  // namespace

Amounts amounts_of(const Component& component, Release release) {
  auto tasks_per_gpu = positive_option(component, "ntasks-per-gpu");
  if (!tasks_per_gpu) tasks_per_gpu = positive_option(component, "ntasks-per-tres");
  auto hosts = parsed_option(component, "nodelist", hosts_listed);
  auto nodes = parsed_option(component, "nodes", parse_node_range);
  // A list of hosts also gives a minimum with no maximum.
  if (nodes && component.find(no_max_nodes_option) != nullptr) {
    const Count needed = by_release::chooses_among_listed_hosts(release) ? 1 : hosts.value_or(1);
    hosts = std::max(needed, std::exchange(nodes, std::nullopt)->least);
  }
  const auto is_given = [&](auto option) { return !component.text(option).value_or("").empty(); };
  Amounts asked{.time = parsed_option(component, "time", parse_time),
                .nodes = nodes,
                .listed_hosts = hosts,
                .unknown_hosts = !hosts && (is_given("nodelist") || is_given("nodefile")),
                .nodes_for_features = nodes_for_features(component.text("constraint").value_or("")),
                .topology = typed_topology(component, release),
                .extra_node_info = component.find("extra-node-info") != nullptr,
                .whole_nodes = takes_whole_nodes(component),
                .tasks = positive_option(component, "ntasks"),
                .tasks_per_node = positive_option(component, "ntasks-per-node"),
                .tasks_per_gpu = tasks_per_gpu,
                .has_tres_per_task = is_given("tres-per-task") || is_given("gpus-per-task"),
                .cpus_per_task = positive_option(component, "cpus-per-task"),
                .cpus_in_tres_per_task =
                    parsed_option(component, "tres-per-task",
                                  [release](std::string_view list) {
                                    return if_positive(cpus_in_tres(list, release).value_or(0));
                                  }),
                .cpus_per_gpu = positive_option(component, "cpus-per-gpu"),
                .least_cpus_per_node = positive_option(component, "mincpus"),
                .least_cpus = positive_option(component, min_cpus_option),
                .overcommit = component.find("overcommit") != nullptr,
                .mem_per_node = parsed_option(component, "mem", parse_memory),
                .mem_per_cpu = parsed_option(component, "mem-per-cpu", parse_memory),
                .mem_per_gpu = parsed_option(component, "mem-per-gpu", parse_memory),
                .gpus = gres_requests(component, "gpu", release),
                .cpus_per_gres = amounts_per_gres(component, "cpus-per-tres", release),
                .mem_per_gres = amounts_per_gres(component, "mem-per-tres", release)};
  // The GPUs then decide the tasks, and the command still asks for the CPUs of those typed.
  if (tasks_per_gpu && asked.tasks && !asked.gpus.empty() && !asked.overcommit &&
      by_release::min_cpus_holds_beside_tasks(release)) {
    asked.least_cpus = std::max(asked.least_cpus.value_or(1),
                                saturating_product(*asked.tasks, asked.task_size().value_or(1)));
  }
  return asked;
}

}  // namespace spolicy
