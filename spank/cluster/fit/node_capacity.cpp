#include "spank/cluster/fit/node_capacity.hpp"

#include <algorithm>
#include <limits>

#include "parser/values/arithmetic.hpp"

namespace spolicy {
namespace {

// The size of the job's memory for each CPU or each GPU, where that limits what a node can give.
std::optional<Count> memory_for_each(MemoryDemand::Per unit, const Partition& partition,
                                     const Demand& demand) {
  const auto& memory = demand.memory;
  if (!partition.memory_is_consumable || !memory || memory->per != unit) return std::nullopt;
  return memory->size.count > 0 ? std::optional(memory->size.count) : std::nullopt;
}

// A node's CPUs may be its cores, although each has several threads.
Count cpus_per_core(const NodeKind& kind) {
  const Count cores = std::max<Count>(saturating_product(kind.sockets, kind.cores_per_socket), 1);
  return std::max<Count>(kind.all_cpus / cores, 1);
}

}  // namespace

Count NodeCapacity::usable_threads(const NodeKind& kind) const {
  const Count threads = cpus_per_core(kind);
  Count usable = std::min(threads, demand_.asked.topology.back().value_or(threads));
  const auto tasks =
      settings_.one_task_per_core ? demand_.tasks_per_core.value_or(1) : demand_.tasks_per_core;
  if (is_likely_ && tasks)
    usable = std::min(usable, saturating_product(*tasks, demand_.cpus_per_task));
  return usable;
}

Count NodeCapacity::cpu_step(const NodeKind& kind) const {
  return is_likely_ && settings_.allocates_cores ? usable_threads(kind) : 1;
}

Count NodeCapacity::cpus(const NodeKind& kind) const {
  const Count open =
      is_likely_ && !settings_.jobs_may_use_reserved_cores ? kind.cpus : kind.all_cpus;
  const Count usable =
      std::min(open, largest_share(open, cpus_per_core(kind)) * usable_threads(kind));
  const Count allowed = partition_.max_cpus_per_node.value_or(usable);
  // MaxCPUsPerNode does not always hold against --mincpus.
  const Count asked = is_likely_ ? 0 : demand_.asked.least_cpus_per_node.value_or(0);
  return std::min(usable,
                  std::max(allowed, demand_.has_cpus_for_memory && !is_likely_ ? usable : asked));
}

// Where memory is not consumable, Slurm only compares the number with the node's whole memory.
Count NodeCapacity::memory(const NodeKind& kind) const {
  return (partition_.memory_is_consumable ? kind.memory : kind.all_memory).count;
}

Count NodeCapacity::memory_units(const NodeKind& kind) const {
  const MemoryDemand::Per per = demand_.memory.value().per;
  if (per == MemoryDemand::Per::node) return 1;
  if (!partition_.memory_is_consumable) return per == MemoryDemand::Per::cpu ? 1 : 0;
  const bool takes_all = is_likely_ && demand_.whole_nodes;
  if (per == MemoryDemand::Per::gpu)
    return takes_all ? gres_on(kind, "gpu") : demand_.gpus_on_each_node();
  if (takes_all) return cpus(kind);
  return saturating_product(largest_share(demand_.cpus_on_each_node, cpu_step(kind)),
                            cpu_step(kind));
}

Count NodeCapacity::cpus_with_memory(const NodeKind& kind) const {
  const auto each = memory_for_each(MemoryDemand::Per::cpu, partition_, demand_);
  if (!each) return cpus(kind);
  return std::min(cpus(kind), memory(kind) / *each / cpu_step(kind) * cpu_step(kind));
}

Count NodeCapacity::gres(const NodeKind& kind, const GresDemand& wanted) const {
  Count count = gres_on(kind, wanted.name, wanted.asked.type);
  if (wanted.name != "gpu") return count;
  if (demand_.cpus_per_gpu > 0) {
    count = std::min(count, cpus_with_memory(kind) / demand_.cpus_per_gpu);
  }
  const auto each = memory_for_each(MemoryDemand::Per::gpu, partition_, demand_);
  return each ? std::min(count, memory(kind) / *each) : count;
}

Count NodeCapacity::tasks(const NodeKind& kind) const {
  Count count = demand_.most_tasks_per_node.value_or(std::numeric_limits<Count>::max());
  for (const GresDemand& wanted : demand_.gres) {
    const Count per_task = wanted.asked.per_task;
    if (per_task > 0) count = std::min(count, gres(kind, wanted) / per_task);
  }
  if (demand_.asked.overcommit) return count;
  // Under MaxCPUsPerNode, Slurm may add up CPUs that are too few for a task on each node.
  const bool may_split_task = !is_likely_ && partition_.max_cpus_per_node;
  const Count usable = cpus_with_memory(kind);
  count = std::min(count, may_split_task ? largest_share(usable, demand_.cpus_per_task)
                                         : usable / demand_.cpus_per_task);
  if (const auto each = demand_.tasks_per_socket; each && is_likely_) {
    count = std::min(count, saturating_product(kind.sockets, *each));
  }
  if (const auto each = demand_.tasks_per_core) {
    count = std::min(count, saturating_product(kind.sockets * kind.cores_per_socket, *each));
  }
  return count;
}

}  // namespace spolicy
