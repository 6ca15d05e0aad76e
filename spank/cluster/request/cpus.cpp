// The CPUs that a request takes.
#include <algorithm>

#include "parser/model/release_differences.hpp"
#include "parser/values/arithmetic.hpp"
#include "spank/cluster/request/request.hpp"

namespace spolicy {
namespace {

struct CpuCounts {
  Count in_job;
  Count per_node;
};

Count cpus_for_each_gpu(const Request& request) {
  const Amounts& asked = request.asked;
  if (asked.gpus.empty()) return 0;
  if (asked.cpus_per_gpu) return *asked.cpus_per_gpu;
  if (asked.task_size()) return 0;
  return ask_partition<Count>(request, PartitionSetting::def_cpus_per_gpu).value_or(0);
}

// From 25.05, --overcommit has no effect on the CPUs of a job with GPUs and --cpus-per-task.
bool overcommits(const Request& request) {
  if (!request.asked.overcommit) return false;
  return !by_release::command_counts_cpus_of_gpu_tasks(request.release) ||
         lay_out(request).gpus.empty() || !request.asked.task_size();
}

CpuCounts count_cpus(const Request& request) {
  const Amounts& asked = request.asked;
  const TaskLayout& layout = lay_out(request);
  const Count per_task = asked.task_size().value_or(1);
  const bool overcommit = overcommits(request);
  const bool typed_per_gpu =
      by_release::command_counts_cpus_of_gpus(request.release) && asked.cpus_per_gpu;
  const Count per_gpu = overcommit && !typed_per_gpu ? 0 : cpus_for_each_gpu(request);

  Count node_floor = asked.least_cpus_per_node.value_or(1);
  if (asked.whole_nodes) {
    const auto whole_node = ask_partition<Count>(request, PartitionSetting::cpus_per_node);
    if (whole_node) node_floor = std::max(node_floor, *whole_node);
  }
  CpuCounts for_gres{saturating_product(gpus(request), per_gpu),
                     saturating_product(on_each_node(layout.gpus, layout), per_gpu)};
  for (const auto& [gres, each] : asked.cpus_per_gres) {
    for_gres = {
        saturating_sum(for_gres.in_job, saturating_product(in_job(gres, layout), each)),
        saturating_sum(for_gres.per_node, saturating_product(on_each_node({gres}, layout), each))};
  }
  const Count least = asked.least_cpus.value_or(1);
  return {
      .in_job = std::max({saturating_product(overcommit ? layout.nodes : layout.tasks, per_task),
                          for_gres.in_job, least, saturating_product(layout.nodes, node_floor)}),
      .per_node = std::max({saturating_product(overcommit ? 1 : layout.tasks_per_node, per_task),
                            for_gres.per_node, node_floor,
                            largest_share(least, layout.most_nodes.value_or(least))})};
}

CpuCounts raised_for_memory(const Request& request) {
  const Amounts& asked = request.asked;
  const CpuCounts counts = count_cpus(request);
  if (!asked.mem_per_node && !asked.mem_per_cpu) return counts;
  const auto most = ask_partition<Mebibytes>(request, PartitionSetting::max_mem_per_cpu);
  if (!most || most->count <= 0) return counts;
  const TaskLayout& layout = lay_out(request);
  const bool is_per_task = asked.mem_per_cpu && !overcommits(request);
  const Count each = asked.mem_per_cpu
                         ? saturating_product(asked.task_size().value_or(1),
                                              largest_share(asked.mem_per_cpu->count, most->count))
                         : largest_share(asked.mem_per_node->count, most->count);
  return {
      std::max(counts.in_job, saturating_product(is_per_task ? layout.tasks : layout.nodes, each)),
      std::max(counts.per_node, saturating_product(is_per_task ? layout.tasks_per_node : 1, each))};
}

}  // namespace

Count cpus(const Request& request) { return count_cpus(request).in_job; }
Count cpus_per_node(const Request& request) { return count_cpus(request).per_node; }

Count cpus_allocated(const Request& request) { return raised_for_memory(request).in_job; }
Count cpus_allocated_per_node(const Request& request) {
  return raised_for_memory(request).per_node;
}

std::optional<Count> cpus_per_gpu(const Request& request) {
  const Count gpu_count = gpus(request);
  if (gpu_count == 0) return std::nullopt;
  return largest_share(cpus_allocated(request), gpu_count);
}

}  // namespace spolicy
