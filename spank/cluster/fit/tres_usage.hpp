// What a job takes of each trackable resource, as a QOS or an association counts it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spank/cluster/fit/node_choice.hpp"

namespace spolicy {

// Each amount is the least that Slurm can give the job.
struct Usage {
  std::string resource;
  Count in_job = 0;
  Count per_node = 0;
  std::string options;
  bool is_doubtful = false;  // Slurm may count less after all.
};

// `nodes` are those that the job could have, and are empty if that is not known.
std::vector<Usage> usages_of(const Demand& demand, const Partition& partition,
                             const NodeGroups& nodes, const Tres& licenses, Release release);
// Nothing if the partition's weights are not known.
std::optional<Usage> billing_of(const std::vector<Usage>& usages, const Partition& partition,
                                bool bills_largest);
// The most that the scheduler can give the job. Nothing if that is not sure.
std::optional<Count> most_given(std::string_view resource, const Demand& demand,
                                const Partition& partition, const NodeGroups& nodes);

// "8 CPUs", "4 running jobs", "600 CPU minutes". `key` is that of a limit.
std::string tres_text(std::string_view key, Count amount);

}  // namespace spolicy
