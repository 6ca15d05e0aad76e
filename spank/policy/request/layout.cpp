#include "spank/policy/request/layout.hpp"

#include <algorithm>
#include <array>

#include "parser/arithmetic.hpp"
#include "parser/hostlist.hpp"
#include "parser/text.hpp"
#include "parser/values.hpp"

namespace spolicy {
namespace {

struct NodeBounds {
  Count least = 1;
  std::optional<Count> most;
  bool given = false;  // By --nodes or --nodelist.

  void at_least(Count count) { least = std::max(least, std::min(count, most.value_or(count))); }
  void at_most(Count count) {
    most = std::min(count, most.value_or(count));
    least = std::min(least, *most);
  }
};

std::optional<Count> listed_hosts(const Component& component) {
  const auto list = component.text("nodelist");
  // With a slash it names a file, and with a brace it names switches or blocks.
  if (!list || list->find_first_of("/{") != std::string_view::npos) return std::nullopt;
  const auto count = count_hosts(*list);
  return count > 0 ? count : std::nullopt;
}

NodeBounds typed_nodes(const Request& request) {
  NodeBounds bounds;
  const auto text = request.component.text("nodes");
  const auto range = text ? parse_node_range(*text) : std::nullopt;
  if (range) {
    const Count least = std::max<Count>(range->least, 1);
    bounds = {least, std::max(least, range->most), true};
  }
  // From 23.02, Slurm chooses among the listed hosts when --nodes asks for fewer.
  const auto hosts = listed_hosts(request.component);
  if (hosts && (!range || request.release < Release{23, 2})) {
    bounds.at_least(*hosts);
    bounds.given = true;
  }
  return bounds;
}

// Sockets per node, cores per socket and threads per core.
using Topology = std::array<std::optional<Count>, 3>;

Topology typed_topology(const Component& component) {
  constexpr std::array<std::string_view, 3> options{"sockets-per-node", "cores-per-socket",
                                                    "threads-per-core"};
  Topology topology;
  for (const auto& given : component.options) {
    auto levels = given.name == "extra-node-info" && given.text ? split(*given.text, ':')
                                                                : std::vector<std::string_view>{};
    for (std::size_t level = 0; level < topology.size(); ++level) {
      if (given.name == options.at(level)) {
        topology.at(level) = positive_option(component, given.name);
      } else if (level < levels.size()) {
        const auto count = take_count(levels[level]);
        topology.at(level) = count > 0 ? count : std::nullopt;
      }
    }
  }
  return topology;
}

// Without a task count, a fixed set of nodes gets a task for each socket, core or thread named.
std::optional<Count> tasks_by_topology(const Request& request, const NodeBounds& bounds,
                                       const Topology& topology) {
  if (!bounds.given && request.component.find("extra-node-info") == nullptr) return std::nullopt;
  if (bounds.most.value_or(bounds.least) != bounds.least) return std::nullopt;
  const auto named = std::ranges::count_if(topology, [](auto level) { return level.has_value(); });
  if (named < (request.command == Command::srun ? 3 : 1)) return std::nullopt;
  Count tasks = bounds.least;
  for (const auto level : topology) tasks = saturating_product(tasks, level.value_or(1));
  return tasks;
}

// Whether the command itself turns --ntasks-per-node into a task count, for the fewest nodes.
bool command_counts_tasks(const Request& request, const NodeBounds& bounds) {
  if (request.command == Command::srun) return true;
  const bool fixed = bounds.most.value_or(bounds.least) == bounds.least;
  return request.release < Release{23, 2} && (fixed || request.command == Command::salloc);
}

// GPUs for the job and for each node. 22.05 then takes too few tasks, and adds what it needs.
bool fix_the_nodes(const std::vector<Demand>& gpus) {
  return std::ranges::any_of(gpus,
                             [](auto& each) { return each.per_job > 0 && each.per_node > 0; });
}

struct Tasks {
  std::optional<Count> in_job;
  std::optional<Count> per_node;
};

// The task counts as the command sends them to the controller.
Tasks tasks_sent(const Request& request, const NodeBounds& bounds, const Topology& topology,
                 const std::vector<Demand>& gpus) {
  const Component& component = request.component;
  const bool srun = request.command == Command::srun;
  auto per_node = positive_option(component, "ntasks-per-node");
  if (const auto typed = positive_option(component, "ntasks")) {
    // Before 24.05, srun drops a --ntasks-per-node that does not fit.
    const bool checks_fit =
        srun && bounds.given && request.release < Release{24, 5} && !fix_the_nodes(gpus);
    if (checks_fit && per_node != *typed / std::min(bounds.least, *typed)) per_node.reset();
    return {typed, per_node};
  }
  if (!per_node || (srun && request.release < Release{23, 11})) {
    if (const auto tasks = tasks_by_topology(request, bounds, topology)) return {tasks, per_node};
  }
  if (per_node) {
    if (!command_counts_tasks(request, bounds)) return {std::nullopt, per_node};
    return {saturating_product(bounds.least, *per_node), per_node};
  }
  const bool gpus_per_task =
      std::ranges::any_of(gpus, [](auto& each) { return each.per_task > 0; });
  const bool one_on_each_node =
      gpus_per_task && bounds.most == bounds.least && component.find("cpus-per-task") == nullptr;
  return {one_on_each_node ? bounds.most : std::nullopt, std::nullopt};
}

void bound_by_gpus(NodeBounds& bounds, const std::vector<Demand>& gpus) {
  for (const auto& demand : gpus) {
    if (demand.per_job == 0) continue;
    const Count most = largest_share(demand.per_job, std::max<Count>(demand.per_node, 1));
    bounds.at_most(most);
    if (demand.per_node > 0) bounds.at_least(most);
  }
}

// How many tasks fit a number of GPUs that is asked both in this way and per task.
std::optional<Count> tasks_by_gpus(const std::vector<Demand>& gpus, Count Demand::*way) {
  for (const auto& demand : gpus) {
    if (demand.*way > 0 && demand.per_task > 0) return largest_share(demand.*way, demand.per_task);
  }
  return std::nullopt;
}

Count gpus_in_job(const Layout& layout) {
  Count sum = 0;
  for (const auto& demand : layout.gpus) sum = saturating_sum(sum, in_job(demand, layout));
  return sum;
}

// --ntasks-per-gpu gives the tasks from the GPUs or, if none are asked for, the GPUs from the
// tasks.
void tie_tasks_to_gpus(Layout& layout, Count tasks_per_gpu, bool tasks_given) {
  if (!layout.gpus.empty()) {
    layout.tasks = saturating_product(gpus_in_job(layout), tasks_per_gpu);
    return;
  }
  if (!tasks_given) layout.tasks = saturating_product(layout.nodes, tasks_per_gpu);
  layout.gpus.push_back({.per_job = largest_share(layout.tasks, tasks_per_gpu)});
  layout.spread = std::max(layout.nodes, std::min(layout.spread, layout.gpus[0].per_job));
}

Layout new_layout(const Request& request) {
  const Component& component = request.component;
  const Topology topology = typed_topology(component);
  Layout layout{.sockets_per_node = topology[0].value_or(1), .gpus = demands(component, "gpu")};
  NodeBounds bounds = typed_nodes(request);
  const bool has_range = bounds.most.has_value();

  auto [tasks, per_node] = tasks_sent(request, bounds, topology, layout.gpus);
  if (!tasks) tasks = tasks_by_gpus(layout.gpus, &Demand::per_job);
  if (!per_node) per_node = tasks_by_gpus(layout.gpus, &Demand::per_node);

  auto per_gpu = positive_option(component, "ntasks-per-gpu");
  if (!per_gpu) per_gpu = positive_option(component, "ntasks-per-tres");

  bound_by_gpus(bounds, layout.gpus);
  if (tasks && fix_the_nodes(layout.gpus)) {
    if (per_node && largest_share(*tasks, *per_node) < bounds.least) tasks.reset();
  } else if (tasks && per_gpu && layout.gpus.empty()) {
    bounds.at_most(std::min(*tasks, std::max(bounds.least, largest_share(*tasks, *per_gpu))));
  } else if (tasks && (has_range || !per_gpu)) {
    bounds.at_most(*tasks);
  }
  if (tasks && per_node) bounds.at_least(largest_share(*tasks, *per_node));

  layout.nodes = has_range && request.end == RangeEnd::most ? *bounds.most : bounds.least;
  layout.spread = has_range || per_node ? layout.nodes : bounds.most.value_or(layout.nodes);
  layout.tasks = tasks.value_or(saturating_product(layout.nodes, per_node.value_or(1)));
  if (per_gpu) tie_tasks_to_gpus(layout, *per_gpu, tasks || per_node);
  layout.tasks_per_node = largest_share(layout.tasks, layout.spread);
  return layout;
}

}  // namespace

const Layout& lay_out(const Request& request) {
  if (!request.layout) request.layout = std::make_shared<Layout>(new_layout(request));
  return *request.layout;
}

Count in_job(const Demand& demand, const Layout& layout) {
  const Count sockets = saturating_product(layout.nodes, layout.sockets_per_node);
  return std::max({demand.per_job, saturating_product(demand.per_node, layout.nodes),
                   saturating_product(demand.per_socket, sockets),
                   saturating_product(demand.per_task, layout.tasks)});
}

Count on_each_node(const std::vector<Demand>& demands, const Layout& layout) {
  Count sum = 0;
  for (const auto& demand : demands) {
    sum = saturating_sum(sum,
                         std::max({largest_share(demand.per_job, layout.spread), demand.per_node,
                                   saturating_product(demand.per_socket, layout.sockets_per_node),
                                   saturating_product(demand.per_task, layout.tasks_per_node)}));
  }
  return sum;
}

Count nodes(const Request& request) { return lay_out(request).nodes; }
Count ntasks(const Request& request) { return lay_out(request).tasks; }
Count gpus(const Request& request) { return gpus_in_job(lay_out(request)); }

}  // namespace spolicy
