// The most that one idle node can give a job.
#pragma once

#include <cstdint>

#include "spank/cluster/fit/demand.hpp"

namespace spolicy {

// Some of Slurm's rules hold in most cases and not in all. For example, it keeps jobs off a cloud
// node's reserved cores only once the node has booted. `likely` applies those rules, and `certain`
// does not.
enum class Reading : std::uint8_t { likely, certain };

class NodeCapacity {
 public:
  NodeCapacity(const ClusterSettings& settings, const Partition& partition, const Demand& demand,
               Reading reading)
      : settings_(settings),
        partition_(partition),
        demand_(demand),
        is_likely_(reading == Reading::likely) {}

  [[nodiscard]] Count cpus(const NodeKind& kind) const;
  [[nodiscard]] Count memory(const NodeKind& kind) const;
  // How many CPUs or GPUs the job's memory is for on such a node. It is 1 for memory per node.
  [[nodiscard]] Count memory_units(const NodeKind& kind) const;
  // Each of these heeds the CPUs, the memory and the GPUs that go with it.
  [[nodiscard]] Count gres(const NodeKind& kind, const GresDemand& wanted) const;
  [[nodiscard]] Count tasks(const NodeKind& kind) const;

 private:
  [[nodiscard]] Count usable_threads(const NodeKind& kind) const;
  // The CPUs that Slurm allocates together.
  [[nodiscard]] Count cpu_step(const NodeKind& kind) const;
  [[nodiscard]] Count cpus_with_memory(const NodeKind& kind) const;

  const ClusterSettings& settings_;
  const Partition& partition_;
  const Demand& demand_;
  bool is_likely_;
};

}  // namespace spolicy
