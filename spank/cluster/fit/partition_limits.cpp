// The limits of a partition that a job is over.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "spank/cluster/fit/limits.hpp"
#include "spank/cluster/fit/wording.hpp"

namespace spolicy {
namespace {

std::string time_asked(const Demand& demand) {
  if (!demand.time) return "the job has no time limit";
  const Minutes time = *demand.time;
  if (time.unlimited) return "the job asks for unlimited time";
  return fmt::format("the job {} {}", demand.asked.time ? "asks for" : "gets by default",
                     to_text(time));
}

std::optional<Obstacle> node_limit_obstacle(const Placement& placement, const Demand& demand) {
  const Partition& partition = placement.partition;
  const Qos* qos = placement.qos;
  const auto& range = demand.asked.nodes;
  const Count most_asked = std::max(demand.least_nodes, range ? demand.most_asked_nodes : 0);
  if (partition.max_nodes && most_asked > *partition.max_nodes &&
      (qos == nullptr || !qos->overrides_max_nodes)) {
    return Obstacle{Check::node_count, "most",
                    fmt::format("the {} partition allows {} for each job, and the job asks for {}",
                                partition.name, count_of(*partition.max_nodes, "node"), most_asked),
                    fmt::format("nodes ntasks {}nodelist", gres_options)};
  }
  const bool has_enough =
      demand.least_nodes >= partition.min_nodes && !demand.is_raised_to_min_nodes;
  if (has_enough || (qos != nullptr && qos->overrides_min_nodes)) {
    return std::nullopt;
  }
  const std::string least = std::to_string(partition.min_nodes);
  const OptionChange nodes = change_to("nodes", least);
  return Obstacle{Check::node_count,
                  "least",
                  fmt::format("the {} partition is for jobs that ask for {} nodes or more",
                              partition.name, least),
                  "nodes",
                  {{nodes}, {nodes, change_to("ntasks", least)}},
                  // Slurm adds the missing nodes, unless EnforcePartLimits is set.
                  demand.is_raised_to_min_nodes};
}

std::optional<Obstacle> memory_limit_obstacle(const Partition& partition, const Demand& demand) {
  const auto& most = partition.max_memory;
  const auto& memory = demand.memory;
  if (!most || most->per_cpu || (memory && memory->per == MemoryDemand::Per::gpu) ||
      demand.memory_asked_per_node <= most->size.count) {
    return std::nullopt;
  }
  const std::string size = to_text(Mebibytes::of(demand.memory_asked_per_node));
  const std::string asked = !memory ? "takes all of a node's"
                                    : (memory->is_default ? "gets by default " : "needs ") + size;
  Obstacle obstacle{Check::partition_memory,
                    {},
                    fmt::format("the {} partition allows {} of memory on each node, and the job {}",
                                partition.name, to_text(most->size), asked),
                    fmt::format("{}{}{}", memory_options, cpu_options, task_options)};
  if (!memory || memory->is_default)
    obstacle.suggestions = {{change_to("mem", to_text(most->size))}};
  return obstacle;
}

}  // namespace

Obstacle time_obstacle(Check check, const Demand& demand, std::string_view holder, Minutes most) {
  const OptionChange time = change_to("time", to_text(most));
  return {check,
          "time",
          fmt::format("{} allows {}, and {}", holder, to_text(most), time_asked(demand)),
          "time-min time",
          {{time}, {time, change_to("time-min", to_text(most))}}};
}

void check_partition_limits(const Placement& placement, const Demand& demand,
                            std::vector<Obstacle>& found) {
  const Partition& partition = placement.partition;
  if (auto obstacle = node_limit_obstacle(placement, demand)) found.push_back(*std::move(obstacle));
  const std::string holder = fmt::format("the {} partition", partition.name);
  if (auto obstacle = memory_limit_obstacle(partition, demand))
    found.push_back(*std::move(obstacle));
  if (demand.time > partition.max_time &&
      (placement.qos == nullptr || !placement.qos->overrides_max_time)) {
    found.push_back(time_obstacle(Check::partition_time, demand, holder, partition.max_time));
  }
}

}  // namespace spolicy
