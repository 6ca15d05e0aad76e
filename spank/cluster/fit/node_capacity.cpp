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

}  // namespace

Count cpus_per_core(const NodeKind& kind) {
  const Count cores = std::max<Count>(saturating_product(kind.sockets, kind.cores_per_socket), 1);
  return std::max<Count>(kind.all_cpus / cores, 1);
}

Count NodeCapacity::usable_threads(const NodeKind& kind) const {
  const Count threads = cpus_per_core(kind);
  return std::min(threads, demand_.asked.topology.back().value_or(threads));
}

Count NodeCapacity::cpus(const NodeKind& kind) const {
  const Count open = settings_.jobs_may_use_reserved_cores ? kind.all_cpus : kind.cpus;
  const Count usable = largest_share(open, cpus_per_core(kind)) * usable_threads(kind);
  return std::min({usable, open, partition_.max_cpus_per_node.value_or(open)});
}

// Where memory is not consumable, Slurm only compares the number with the node's whole memory.
Count NodeCapacity::memory(const NodeKind& kind) const {
  return (partition_.memory_is_consumable ? kind.memory : kind.all_memory).count;
}

Count NodeCapacity::memory_needed(const NodeKind& /*kind*/) const {
  const auto& memory = demand_.memory;
  if (partition_.memory_is_consumable) return demand_.memory_on_each_node();
  return memory && memory->per != MemoryDemand::Per::gpu ? memory->size.count : 0;
}

Count NodeCapacity::cpus_with_memory(const NodeKind& kind) const {
  const auto each = memory_for_each(MemoryDemand::Per::cpu, partition_, demand_);
  return each ? std::min(cpus(kind), memory(kind) / *each) : cpus(kind);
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
  count = std::min(count, cpus_with_memory(kind) / demand_.cpus_per_task);
  if (const auto each = demand_.tasks_per_socket) {
    count = std::min(count, saturating_product(kind.sockets, *each));
  }
  if (const auto each = demand_.tasks_per_core) {
    count = std::min(count, saturating_product(kind.sockets * kind.cores_per_socket, *each));
  }
  return count;
}

}  // namespace spolicy
