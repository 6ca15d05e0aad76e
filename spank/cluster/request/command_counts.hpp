// The nodes, tasks and CPUs that a command works out from its options, and sends the controller.
// The facts start from these numbers, and so does the job description that `encode` makes.
#pragma once

#include <optional>

#include "parser/model/units.hpp"

namespace spolicy {

struct Request;

// A count that the command does not send is absent.
struct CommandCounts {
  std::optional<Count> min_nodes;
  std::optional<Count> max_nodes;
  std::optional<Count> tasks;
  std::optional<Count> tasks_per_node;
  std::optional<Count> cpus_per_task;

  [[nodiscard]] bool has_fixed_nodes() const { return !max_nodes || max_nodes <= min_nodes; }
};

// The first step, which leaves GPUs out. sbatch exports these.
CommandCounts counts_before_gpus(const Request& request);
// The second step, which the controller repeats. It leaves --ntasks-per-gpu to lay_out.
CommandCounts counts_after_gpus(const Request& request, CommandCounts counts);
// GPUs that are asked both per job and per node decide the number of nodes. Slurm 22.05 then
// accepts too few tasks for those nodes, and adds the missing ones.
bool gpus_decide_nodes(const Request& request);

}  // namespace spolicy
