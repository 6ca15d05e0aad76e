#include "spank/cluster/fit/gres_rules.hpp"

#include <fmt/core.h>

#include "spank/cluster/fit/wording.hpp"

namespace spolicy {
namespace {

std::optional<Obstacle> contradiction_in(const Demand& demand, const GresDemand& gres) {
  const Amounts& asked = demand.asked;
  const auto& [type, per_job, per_node, per_socket, per_task] = gres.asked;
  const auto text = [&](Count count) { return gres_count_text(count, gres.name, gres.asked.type); };
  const auto obstacle = [&gres](std::string message, std::string options, std::vector<Fix> fixes) {
    return Obstacle{Check::gres_request, gres.name,        std::move(message),
                    std::move(options),  std::move(fixes), true};
  };
  if (per_job > 0 && per_node > 0 && per_job % per_node != 0) {
    return obstacle(
        fmt::format("the job asks for {} in all, which is no multiple of {} on each node",
                    text(per_job), per_node),
        "gpus", {{{"gpus", std::nullopt}}});
  }
  if (per_job > 0 && asked.nodes && per_job < asked.nodes->least) {
    return obstacle(fmt::format("the job asks for {} on {} nodes, and each node needs one",
                                text(per_job), asked.nodes->least),
                    "gpus nodes", {{{"nodes", std::to_string(per_job)}}});
  }
  if (per_socket > 0 && !asked.topology.front()) {
    return obstacle("--gpus-per-socket needs --sockets-per-node", "gpus-per-socket",
                    {{{"sockets-per-node", "1"}}});
  }
  if (per_task > 0 && per_job == 0 && per_node == 0 && !asked.tasks && !asked.tasks_per_node) {
    return obstacle(fmt::format("the job asks for {} for each task, and gives no number of tasks",
                                text(per_task)),
                    "gpus-per-task tres-per-task", {{{"ntasks", std::to_string(demand.tasks)}}});
  }
  return std::nullopt;
}

}  // namespace

void check_gres_request(const Demand& demand, std::vector<Obstacle>& found) {
  for (const GresDemand& gres : demand.gres) {
    if (auto obstacle = contradiction_in(demand, gres)) found.push_back(*std::move(obstacle));
  }
}

}  // namespace spolicy
