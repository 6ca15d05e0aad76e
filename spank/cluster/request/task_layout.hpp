// How a request's tasks are spread over its nodes, as Slurm derives it from the options alone.
#pragma once

#include <optional>
#include <vector>

#include "spank/cluster/request/gres_request.hpp"

namespace spolicy {

struct Request;

struct TaskLayout {
  Count nodes = 1;  // The fewest, or the end of a typed range.
  // The most nodes that the scheduler may spread the job over. Amounts per node are divided by it.
  Count spread = 1;
  Count tasks = 1;
  Count tasks_per_node = 1;
  std::optional<Count> most_nodes;
  std::optional<Count> most_tasks_per_node;  // As the command sends it.
  Count sockets_per_node = 1;
  std::vector<GresRequest> gpus;  // With those that --ntasks-per-gpu implies.
};

const TaskLayout& lay_out(const Request& request);
Count in_job(const GresRequest& gres, const TaskLayout& layout);
Count on_each_node(const std::vector<GresRequest>& requests, const TaskLayout& layout);

}  // namespace spolicy
