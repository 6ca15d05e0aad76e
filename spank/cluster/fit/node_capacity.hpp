// The most that one idle node can give a job.
#pragma once

#include "spank/cluster/fit/demand.hpp"

namespace spolicy {

class NodeCapacity {
 public:
  NodeCapacity(const ClusterSettings& settings, const Partition& partition, const Demand& demand)
      : settings_(settings), partition_(partition), demand_(demand) {}

  [[nodiscard]] Count cpus(const NodeKind& kind) const;
  [[nodiscard]] Count memory(const NodeKind& kind) const;
  // The memory that the job takes on such a node.
  [[nodiscard]] Count memory_needed(const NodeKind& kind) const;
  // Each of these heeds the CPUs, the memory and the GPUs that go with it.
  [[nodiscard]] Count gres(const NodeKind& kind, const GresDemand& wanted) const;
  [[nodiscard]] Count tasks(const NodeKind& kind) const;

 private:
  [[nodiscard]] Count usable_threads(const NodeKind& kind) const;
  [[nodiscard]] Count cpus_with_memory(const NodeKind& kind) const;

  const ClusterSettings& settings_;
  const Partition& partition_;
  const Demand& demand_;
};

// A node's CPUs may be its cores, although each has several threads.
Count cpus_per_core(const NodeKind& kind);

}  // namespace spolicy
