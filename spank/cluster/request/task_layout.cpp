#include "spank/cluster/request/task_layout.hpp"

#include <algorithm>

#include "parser/values/arithmetic.hpp"
#include "spank/cluster/request/command_counts.hpp"
#include "spank/cluster/request/request.hpp"

namespace spolicy {
namespace {

struct NodeBounds {
  Count least = 1;
  std::optional<Count> most;

  void at_least(Count count) { least = std::max(least, std::min(count, most.value_or(count))); }
  void at_most(Count count) {
    most = std::min(count, most.value_or(count));
    least = std::min(least, *most);
  }
};

// The job needs at least as many nodes as it would on the partition's largest.
void raise_to_fit_nodes(NodeBounds& bounds, const Request& request, std::optional<Count> tasks) {
  const Amounts& asked = request.asked;
  const auto spread = [&](Count units, Count each, PartitionSetting setting) {
    const auto most = units > 1 ? ask_partition<Count>(request, setting) : std::nullopt;
    if (most && *most >= each) bounds.at_least(largest_share(units, *most / each));
  };
  if (!asked.overcommit) {
    spread(tasks.value_or(1), asked.task_size().value_or(1), PartitionSetting::most_cpus);
    if (const Count memory = asked.memory_of_task(); memory > 0)
      spread(tasks.value_or(1), memory, PartitionSetting::most_memory);
  }
  spread(asked.least_cpus.value_or(1), 1, PartitionSetting::most_cpus);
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
  const CommandCounts sent = counts_after_gpus(request, counts_before_gpus(request));
  NodeBounds bounds{.least = std::max<Count>(sent.min_nodes.value_or(1), 1)};
  if (sent.max_nodes) bounds.at_most(std::max<Count>(*sent.max_nodes, 1));
  const bool has_range = asked.nodes.has_value();
  auto tasks = sent.tasks;
  const auto per_node = sent.tasks_per_node;
  const auto per_gpu = asked.tasks_per_gpu;

  bounds.at_least(asked.nodes_for_features);
  for (const GresRequest& gpus : asked.gpus) {
    if (gpus.per_job > 0) bounds.at_most(gpus.per_job);
  }
  if (tasks && gpus_decide_nodes(request)) {
    if (per_node && largest_share(*tasks, *per_node) < bounds.least) tasks.reset();
  } else if (tasks && per_gpu && layout.gpus.empty()) {
    bounds.at_most(std::min(*tasks, std::max(bounds.least, largest_share(*tasks, *per_gpu))));
  } else if (tasks && (has_range || !per_gpu)) {
    bounds.at_most(*tasks);
  }
  if (tasks && per_node) bounds.at_least(largest_share(*tasks, *per_node));
  // Slurm gives `-n1 -C ib*3` its three nodes, although two of them get no task.
  if (!has_range && asked.nodes_for_features > bounds.least)
    bounds = {asked.nodes_for_features, asked.nodes_for_features};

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
