#include "spank/cluster/request/task_layout.hpp"

#include <algorithm>

#include "parser/model/release_differences.hpp"
#include "parser/values/arithmetic.hpp"
#include "spank/cluster/request/request.hpp"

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

NodeBounds typed_nodes(const Request& request) {
  NodeBounds bounds;
  const auto& range = request.asked.nodes;
  if (range) {
    const Count least = std::max<Count>(range->least, 1);
    bounds = {least, std::max(least, range->most), true};
  }
  // From 23.02, Slurm chooses among the listed hosts when --nodes asks for fewer.
  const auto& hosts = request.asked.listed_hosts;
  if (hosts && (!range || !by_release::chooses_among_listed_hosts(request.release))) {
    bounds.at_least(*hosts);
    bounds.given = true;
  }
  return bounds;
}

// Without a task count, a fixed set of nodes gets a task for each socket, core or thread named.
std::optional<Count> tasks_by_topology(const Request& request, const NodeBounds& bounds) {
  const Topology& topology = request.asked.topology;
  if (!request.asked.is_as_typed) return std::nullopt;
  if (!bounds.given && !request.asked.extra_node_info) return std::nullopt;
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
  return by_release::every_command_counts_tasks(request.release) &&
         (fixed || request.command == Command::salloc);
}

// GPUs that are asked both per job and per node decide the number of nodes. Slurm 22.05 then
// accepts too few tasks for those nodes, and adds the missing ones.
bool gpus_decide_nodes(const std::vector<GresRequest>& gpus) {
  return std::ranges::any_of(gpus,
                             [](auto& each) { return each.per_job > 0 && each.per_node > 0; });
}

struct Tasks {
  std::optional<Count> in_job;
  std::optional<Count> per_node;
};

// The task counts as the command sends them to the controller.
Tasks tasks_sent(const Request& request, const NodeBounds& bounds) {
  const Amounts& asked = request.asked;
  const std::vector<GresRequest>& gpus = asked.gpus;
  const bool srun = request.command == Command::srun;
  auto per_node = asked.tasks_per_node;
  if (const auto typed = asked.tasks) {
    // Before 24.05, srun drops a --ntasks-per-node that does not fit.
    const bool checks_fit = srun && asked.is_as_typed && bounds.given &&
                            by_release::srun_drops_tasks_per_node(request.release) &&
                            !gpus_decide_nodes(gpus);
    if (checks_fit && per_node != *typed / std::min(bounds.least, *typed)) per_node.reset();
    return {typed, per_node};
  }
  if (!per_node || (srun && by_release::srun_counts_tasks_by_topology_first(request.release))) {
    if (const auto tasks = tasks_by_topology(request, bounds)) return {tasks, per_node};
  }
  if (per_node) {
    if (!command_counts_tasks(request, bounds)) return {std::nullopt, per_node};
    return {saturating_product(bounds.least, *per_node), per_node};
  }
  const bool gpus_per_task =
      std::ranges::any_of(gpus, [](auto& each) { return each.per_task > 0; });
  const bool one_on_each_node =
      gpus_per_task && bounds.most == bounds.least && !asked.cpus_per_task;
  return {one_on_each_node ? bounds.most : std::nullopt, std::nullopt};
}

void bound_by_gpus(NodeBounds& bounds, const std::vector<GresRequest>& gpus) {
  for (const auto& gres : gpus) {
    if (gres.per_job == 0) continue;
    const Count most = largest_share(gres.per_job, std::max<Count>(gres.per_node, 1));
    bounds.at_most(most);
    if (gres.per_node > 0) bounds.at_least(most);
  }
}

// The number of tasks that follows from asking for GPUs both per task and per job (or per node).
std::optional<Count> tasks_by_gpus(const std::vector<GresRequest>& gpus, Count GresRequest::*way) {
  for (const auto& gres : gpus) {
    if (gres.*way > 0 && gres.per_task > 0) return largest_share(gres.*way, gres.per_task);
  }
  return std::nullopt;
}

// The job needs at least as many nodes as it would on the partition's largest.
void raise_to_fit_nodes(NodeBounds& bounds, const Request& request, std::optional<Count> tasks) {
  const Amounts& asked = request.asked;
  const auto spread = [&](Count units, Count each, PartitionSetting setting) {
    const auto most = units > 1 ? ask_partition<Count>(request, setting) : std::nullopt;
    if (most && *most >= each) bounds.at_least(largest_share(units, *most / each));
  };
  if (!asked.overcommit) {
    spread(tasks.value_or(1), asked.task_size().value_or(1), PartitionSetting::most_cpus);
  }
  for (const GresRequest& gpus : asked.gpus) {
    spread(gpus.per_job, 1, PartitionSetting::most_gpus);
    if (gpus.per_task > 0) spread(tasks.value_or(1), gpus.per_task, PartitionSetting::most_gpus);
  }
}

Count gpus_in_job(const TaskLayout& layout) {
  Count sum = 0;
  for (const auto& gres : layout.gpus) sum = saturating_sum(sum, in_job(gres, layout));
  return sum;
}

// --ntasks-per-gpu gives the tasks from the GPUs or, if none are asked for, the GPUs from the
// tasks.
void tie_tasks_to_gpus(TaskLayout& layout, Count tasks_per_gpu, bool tasks_given) {
  if (!layout.gpus.empty()) {
    layout.tasks = saturating_product(gpus_in_job(layout), tasks_per_gpu);
    return;
  }
  if (!tasks_given) layout.tasks = saturating_product(layout.nodes, tasks_per_gpu);
  layout.gpus.push_back({.per_job = largest_share(layout.tasks, tasks_per_gpu)});
  layout.spread = std::max(layout.nodes, std::min(layout.spread, layout.gpus[0].per_job));
}

TaskLayout new_layout(const Request& request) {
  const Amounts& asked = request.asked;
  TaskLayout layout{.sockets_per_node = asked.topology[0].value_or(1), .gpus = asked.gpus};
  NodeBounds bounds = typed_nodes(request);
  const bool has_range = bounds.most.has_value();

  auto [tasks, per_node] = tasks_sent(request, bounds);
  if (!tasks) tasks = tasks_by_gpus(layout.gpus, &GresRequest::per_job);
  if (!per_node) per_node = tasks_by_gpus(layout.gpus, &GresRequest::per_node);

  const auto per_gpu = asked.tasks_per_gpu;
  bound_by_gpus(bounds, layout.gpus);
  if (tasks && gpus_decide_nodes(layout.gpus)) {
    if (per_node && largest_share(*tasks, *per_node) < bounds.least) tasks.reset();
  } else if (tasks && per_gpu && layout.gpus.empty()) {
    bounds.at_most(std::min(*tasks, std::max(bounds.least, largest_share(*tasks, *per_gpu))));
  } else if (tasks && (has_range || !per_gpu)) {
    bounds.at_most(*tasks);
  }
  if (tasks && per_node) bounds.at_least(largest_share(*tasks, *per_node));

  if (!has_range || bounds.least < bounds.most) raise_to_fit_nodes(bounds, request, tasks);

  layout.most_nodes = bounds.most;
  layout.most_tasks_per_node = per_node;
  layout.nodes = has_range && request.end == RangeEnd::most ? *bounds.most : bounds.least;
  layout.spread = has_range || per_node ? layout.nodes : bounds.most.value_or(layout.nodes);
  layout.tasks = tasks.value_or(saturating_product(layout.nodes, per_node.value_or(1)));
  if (per_gpu) tie_tasks_to_gpus(layout, *per_gpu, tasks || per_node);
  layout.tasks_per_node = largest_share(layout.tasks, layout.spread);
  return layout;
}

}  // namespace

const TaskLayout& lay_out(const Request& request) {
  if (!request.layout) request.layout = new_layout(request);
  return *request.layout;
}

Count in_job(const GresRequest& gres, const TaskLayout& layout) {
  const Count sockets = saturating_product(layout.nodes, layout.sockets_per_node);
  return std::max({gres.per_job, saturating_product(gres.per_node, layout.nodes),
                   saturating_product(gres.per_socket, sockets),
                   saturating_product(gres.per_task, layout.tasks)});
}

Count on_each_node(const std::vector<GresRequest>& requests, const TaskLayout& layout) {
  Count sum = 0;
  for (const auto& gres : requests) {
    sum =
        saturating_sum(sum, std::max({largest_share(gres.per_job, layout.spread), gres.per_node,
                                      saturating_product(gres.per_socket, layout.sockets_per_node),
                                      saturating_product(gres.per_task, layout.tasks_per_node)}));
  }
  return sum;
}

Count nodes(const Request& request) { return lay_out(request).nodes; }
Count max_nodes(const Request& request) {
  const TaskLayout& layout = lay_out(request);
  return std::max(layout.nodes, request.asked.nodes ? layout.most_nodes.value_or(0) : 0);
}

Count ntasks(const Request& request) { return lay_out(request).tasks; }
Count gpus(const Request& request) { return gpus_in_job(lay_out(request)); }

}  // namespace spolicy
