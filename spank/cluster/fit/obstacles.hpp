// Finds what keeps a component from starting in each of its partitions.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "spank/cluster/fit/node_choice.hpp"

namespace spolicy {

// How a component fares in one partition, under one QOS.
struct Prospect {
  const Partition* partition = nullptr;  // Null if there is no such partition.
  std::vector<Obstacle> obstacles;       // In the order of their checks.
  NodeGroups nodes;                      // Those that could take a part of it.
  bool is_complete = true;               // False if a check lacked a record.

  [[nodiscard]] bool is_blocked() const;
  [[nodiscard]] bool is_clear() const { return obstacles.empty() && is_complete; }
};

// The partitions that the job names, or else those that Slurm gives it. Throws as Cluster does.
Names partitions_of(const FitContext& context, const Component& component);

// One for each pair of the job's partitions and QOS, and never none. It ends with the first that is
// enough for the caller. Throws as Cluster does, and OutOfTime.
std::vector<Prospect> prospects_of(const FitContext& context, const Component& component,
                                   bool (*is_enough)(const Prospect&) = nullptr);

// The obstacles of the prospect in which the job gets furthest.
std::vector<Obstacle> obstacles_of(const FitContext& context, const Component& component);

// Offers each partition of the user's that takes the job as it is, until one is accepted.
void find_other_partition(const FitContext& context, const Component& component,
                          const std::function<bool(const std::string&)>& accept);

}  // namespace spolicy
