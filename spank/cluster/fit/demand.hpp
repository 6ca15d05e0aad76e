// What a job needs in one partition, with the partition's defaults filled in. Where Slurm has a
// choice, each number is the least that it can choose, so that no job is wrongly ruled out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "spank/cluster/fit/access.hpp"
#include "spank/cluster/request/amounts.hpp"

namespace spolicy {

struct GresDemand {
  std::string name;
  GresRequest asked;
  Count in_job = 0;
  Count on_each_node = 0;
};

struct MemoryDemand {
  enum class Per : std::uint8_t { node, cpu, gpu };
  Mebibytes size;
  Per per = Per::node;
  bool is_default = false;
};

struct Demand {
  Amounts asked;
  Count least_nodes = 1;
  Count most_nodes = 1;
  Count most_asked_nodes = 1;  // By --nodes, before any limit.
  bool is_raised_to_min_nodes = false;
  Count tasks = 1;
  Count tasks_on_each_node = 1;
  std::optional<Count> most_tasks_per_node;
  std::optional<Count> tasks_per_core;
  std::optional<Count> tasks_per_socket;
  Count cpus_per_task = 1;
  Count cpus_per_gpu = 0;
  Count cpus_on_each_node = 1;
  // MaxMemPerCPU has made Slurm give the job more CPUs than it asked for.
  bool has_cpus_for_memory = false;
  bool whole_nodes = false;
  std::vector<GresDemand> gres;
  std::optional<MemoryDemand> memory;
  // The job takes all the memory of its nodes. `memory` is then for its GPUs, or is not set.
  bool takes_all_memory = false;
  Count memory_asked_per_node = 0;  // As Slurm works it out for MaxMemPerNode.
  std::optional<Mebibytes> tmp_disk;
  std::optional<Minutes> time;  // --time-min, --time or the partition's default.

  [[nodiscard]] Count gpus_in_job() const;
  [[nodiscard]] Count gpus_on_each_node() const;
  [[nodiscard]] Count cpus_in_job() const;
  [[nodiscard]] Count memory_on_each_node() const;
  [[nodiscard]] Count memory_in_job() const;
};

// `node_limit` is the maximum node count that the job's QOS or association lets it have.
Demand demand_of(const FitContext& context, const Component& component, const Placement& placement,
                 std::optional<Count> node_limit);

}  // namespace spolicy
