#include "spank/cluster/request/command_counts.hpp"

#include <algorithm>

#include "parser/model/release_differences.hpp"
#include "parser/values/arithmetic.hpp"
#include "spank/cluster/request/request.hpp"

namespace spolicy {
namespace {

void count_typed_nodes(const Request& request, CommandCounts& counts) {
  const Amounts& asked = request.asked;
  counts.min_nodes = asked.listed_hosts;
  if (!asked.nodes) return;
  auto [least, most] = *asked.nodes;
  if (!by_release::chooses_among_listed_hosts(request.release))
    least = std::max(least, std::min(asked.listed_hosts.value_or(0), most));
  const Count limit = gpus_decide_nodes(request) ? most : asked.tasks.value_or(most);
  counts.min_nodes = std::min(least, limit);
  counts.max_nodes = std::min(most, limit);
}

Count fewest_nodes(const CommandCounts& counts) {
  return std::max<Count>(counts.min_nodes.value_or(1), 1);
}

// Without a task count, a fixed set of nodes gets a task for each socket, core or thread named.
std::optional<Count> tasks_by_topology(const Request& request, const CommandCounts& counts) {
  const Amounts& asked = request.asked;
  if (!asked.is_as_typed || !counts.has_fixed_nodes()) return std::nullopt;
  if (!counts.min_nodes && !asked.extra_node_info) return std::nullopt;
  const auto named =
      std::ranges::count_if(asked.topology, [](auto level) { return level.has_value(); });
  if (named < (request.command == Command::srun ? 3 : 1)) return std::nullopt;
  Count tasks = fewest_nodes(counts);
  for (const auto level : asked.topology) tasks = saturating_product(tasks, level.value_or(1));
  return tasks;
}

std::optional<Count> tasks_by_options(const Request& request, const CommandCounts& counts) {
  const bool srun = request.command == Command::srun;
  const auto per_node = counts.tasks_per_node;
  if (!per_node || (srun && by_release::srun_counts_tasks_by_topology_first(request.release))) {
    if (const auto tasks = tasks_by_topology(request, counts)) return tasks;
  }
  const bool multiplies =
      srun || (by_release::every_command_counts_tasks(request.release) &&
               (counts.has_fixed_nodes() || request.command == Command::salloc));
  if (!per_node || !multiplies) return std::nullopt;
  return saturating_product(fewest_nodes(counts), *per_node);
}

std::optional<Count> ratio_if_both(Count whole, Count part) {
  return whole > 0 && part > 0 ? std::optional(largest_share(whole, part)) : std::nullopt;
}

}  // namespace

bool gpus_decide_nodes(const Request& request) {
  return std::ranges::any_of(request.asked.gpus,
                             [](auto& each) { return each.per_job > 0 && each.per_node > 0; });
}

CommandCounts counts_before_gpus(const Request& request) {
  const Amounts& asked = request.asked;
  CommandCounts counts{.tasks = asked.tasks,
                       .tasks_per_node = asked.tasks_per_node,
                       .cpus_per_task = asked.task_size()};
  count_typed_nodes(request, counts);
  if (!counts.tasks) {
    counts.tasks = tasks_by_options(request, counts);
  } else if (counts.tasks_per_node && !counts.min_nodes) {
    if (by_release::command_counts_nodes(request.release))
      counts.min_nodes = largest_share(*counts.tasks, *counts.tasks_per_node);
  } else if (request.command == Command::srun && asked.is_as_typed &&
             by_release::srun_drops_tasks_per_node(request.release) &&
             !gpus_decide_nodes(request) &&
             counts.tasks_per_node !=
                 *counts.tasks / std::min(fewest_nodes(counts), *counts.tasks)) {
    counts.tasks_per_node.reset();
  }
  return counts;
}

CommandCounts counts_after_gpus(const Request& request, CommandCounts counts) {
  const Amounts& asked = request.asked;
  const bool sends_tres_per_task =
      asked.has_tres_per_task ||
      (counts.cpus_per_task && by_release::tres_per_task_repeats_options(request.release));
  if (sends_tres_per_task && !counts.tasks && counts.max_nodes && counts.has_fixed_nodes() &&
      (counts.tasks_per_node || !counts.cpus_per_task)) {
    counts.tasks = saturating_product(fewest_nodes(counts), counts.tasks_per_node.value_or(1));
  }
  for (const GresRequest& gpus : asked.gpus) {
    if (const auto nodes = ratio_if_both(gpus.per_job, gpus.per_node))
      counts.min_nodes = counts.max_nodes = std::min(*nodes, counts.max_nodes.value_or(*nodes));
    if (gpus.per_job > 0 && counts.max_nodes > gpus.per_job) counts.max_nodes = gpus.per_job;
    if (!counts.tasks) counts.tasks = ratio_if_both(gpus.per_job, gpus.per_task);
    if (!counts.tasks_per_node) counts.tasks_per_node = ratio_if_both(gpus.per_node, gpus.per_task);
    if (gpus.per_task > 0 && !counts.cpus_per_task && asked.cpus_per_gpu)
      counts.cpus_per_task = saturating_product(*asked.cpus_per_gpu, gpus.per_task);
  }
  return counts;
}

}  // namespace spolicy
