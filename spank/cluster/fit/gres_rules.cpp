#include "spank/cluster/fit/gres_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/arithmetic.hpp"
#include "spank/cluster/fit/wording.hpp"

namespace spolicy {
namespace {

std::optional<Obstacle> contradiction_in(const Amounts& asked, Count tasks,
                                         const GresDemand& gres) {
  const auto& [type, per_job, per_node, per_socket, per_task] = gres.asked;
  const auto text = [&](Count count) { return gres_count_text(count, gres.name, gres.asked.type); };
  const auto obstacle = [&gres](std::string message, std::string options, OptionChange fix) {
    return Obstacle{Check::gres_request, gres.name,          std::move(message),
                    std::move(options),  {{std::move(fix)}}, true};
  };
  if (per_job > 0 && per_node > 0 && per_job % per_node != 0) {
    return obstacle(
        fmt::format("the job asks for {} in all, which is no multiple of {} on each node",
                    text(per_job), per_node),
        "gpus", change_to("gpus", std::nullopt));
  }
  if (per_job > 0 && asked.nodes && per_job < asked.nodes->least) {
    return obstacle(fmt::format("the job asks for {} on {} nodes, and each node needs one",
                                text(per_job), asked.nodes->least),
                    "gpus nodes", change_to("nodes", std::to_string(per_job)));
  }
  if (per_socket > 0 && !asked.topology.front()) {
    return obstacle("--gpus-per-socket needs --sockets-per-node", "gpus-per-socket",
                    change_to("sockets-per-node", "1"));
  }
  if (per_task > 0 && per_job == 0 && per_node == 0 && !asked.tasks && !asked.tasks_per_node) {
    return obstacle(fmt::format("the job asks for {} for each task, and gives no number of tasks",
                                text(per_task)),
                    "gpus-per-task tres-per-task", change_to("ntasks", std::to_string(tasks)));
  }
  return std::nullopt;
}

// Whether options that fix the same number disagree about it.
bool counts_disagree(const Amounts& asked, const GresRequest& gpus) {
  const auto excludes_nodes = [&asked](Count nodes) {
    return asked.nodes && (nodes < asked.nodes->least || nodes > asked.nodes->most);
  };
  if (gpus.per_task > 0 && gpus.per_node > 0 && gpus.per_task > gpus.per_node) return true;
  if (gpus.per_job == 0) return false;
  if (gpus.per_node > 0 && excludes_nodes(gpus.per_job / gpus.per_node)) return true;
  return gpus.per_task > 0 && (gpus.per_job % gpus.per_task != 0 ||
                               (asked.tasks && *asked.tasks != gpus.per_job / gpus.per_task));
}

}  // namespace

bool may_contradict_itself(const Amounts& asked) {
  if (asked.gpus.empty() && (asked.cpus_per_gpu || asked.mem_per_gpu || asked.tasks_per_gpu)) {
    return true;
  }
  if (asked.cpus_per_gpu && asked.task_size()) return true;
  if (asked.nodes && asked.tasks && asked.tasks_per_node &&
      *asked.tasks > saturating_product(asked.nodes->most, *asked.tasks_per_node)) {
    return true;
  }
  return std::ranges::any_of(asked.gpus, [&asked](const GresRequest& gpus) {
    return contradiction_in(asked, 1, {"gpu", gpus}) || counts_disagree(asked, gpus);
  });
}

void check_gres_request(const Demand& demand, std::vector<Obstacle>& found) {
  for (const GresDemand& gres : demand.gres) {
    if (auto obstacle = contradiction_in(demand.asked, demand.tasks, gres))
      found.push_back(*std::move(obstacle));
  }
}

}  // namespace spolicy
