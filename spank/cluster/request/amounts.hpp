// The numbers in a component's options, before anything is derived from them.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "parser/model/submission.hpp"
#include "parser/values/arithmetic.hpp"
#include "parser/values/numbers.hpp"
#include "spank/cluster/request/gres_request.hpp"

namespace spolicy {

// Sockets per node, cores per socket and threads per core.
inline constexpr std::array<std::string_view, 3> topology_options{
    "sockets-per-node", "cores-per-socket", "threads-per-core"};
using Topology = std::array<std::optional<Count>, 3>;

// No command has these options. They hold what only a client of the API or an update can ask for:
// CPUs in all, whatever the tasks are, and a minimum node count with no maximum.
inline constexpr std::string_view min_cpus_option = "min-cpus";
inline constexpr std::string_view no_max_nodes_option = "no-max-nodes";
inline constexpr std::array options_beyond_commands{min_cpus_option, no_max_nodes_option};

// A count of 0 or less is left out.
struct Amounts {
  std::optional<Minutes> time;

  std::optional<NodeRange> nodes;
  std::optional<Count> listed_hosts;
  bool unknown_hosts = false;    // They are listed in a file, or by switch or block.
  Count nodes_for_features = 0;  // The 3 of --constraint=ib*3.
  Topology topology;
  bool extra_node_info = false;  // The topology was given with -B.
  // False if the command has already worked out its task counts, as for a job in the controller.
  bool is_as_typed = true;
  bool whole_nodes = false;

  std::optional<Count> tasks;
  std::optional<Count> tasks_per_node;
  std::optional<Count> tasks_per_gpu;
  bool has_tres_per_task = false;  // Or --gpus-per-task.

  std::optional<Count> cpus_per_task;
  std::optional<Count> cpus_in_tres_per_task;
  std::optional<Count> cpus_per_gpu;
  std::optional<Count> least_cpus_per_node;
  std::optional<Count> least_cpus;
  bool overcommit = false;

  std::optional<Mebibytes> mem_per_node;
  std::optional<Mebibytes> mem_per_cpu;
  std::optional<Mebibytes> mem_per_gpu;

  std::vector<GresRequest> gpus;
  std::vector<AmountPerGres> cpus_per_gres;
  std::vector<AmountPerGres> mem_per_gres;

  // In MiB, or 0 without --mem-per-cpu.
  [[nodiscard]] Count memory_of_task() const {
    return mem_per_cpu ? saturating_product(mem_per_cpu->count, task_size().value_or(1)) : 0;
  }
  // Slurm takes --tres-per-task=cpu=N for --cpus-per-task=N.
  [[nodiscard]] std::optional<Count> task_size() const {
    return cpus_per_task ? cpus_per_task : cpus_in_tres_per_task;
  }
};

Amounts amounts_of(const Component& component, Release release);

}  // namespace spolicy
