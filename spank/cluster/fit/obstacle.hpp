// What keeps a job from ever starting, even with every node up and idle.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/model/option_change.hpp"
#include "parser/model/submission.hpp"
#include "parser/values/resources.hpp"
#include "spank/cluster/model/cluster.hpp"

namespace spolicy {

// Who submits the job.
struct Submitter {
  // It may cost a look-up. Nothing if it is not known.
  std::function<std::optional<std::string>()> name = [] { return std::nullopt; };
  // Where the gate knows it better than the cluster's records do.
  std::optional<std::string> default_account;
  // Whether the user is in one of the groups. Nothing if that is not known.
  std::function<std::optional<bool>(const Names& groups)> is_in_any;
};

using Fix = std::vector<OptionChange>;

struct OutOfTime : std::exception {};

// All that judging a component needs, apart from its options.
struct FitContext {
  Cluster& cluster;
  const Submission& submission;
  Submitter submitter;
  // It is asked for each partition, and for each host of a list.
  std::function<bool()> has_time_left = [] { return true; };
  // The job is past the limits on submitted jobs. The limits that are full for now are then
  // obstacles too, where the records say how much is in use.
  bool is_queued = false;

  void check_time() const {
    if (!has_time_left()) throw OutOfTime();
  }
};

// In the order that they are reported.
enum class Check : std::uint8_t {
  partition_name,
  account,
  qos,
  reservation,
  license,
  partition_access,
  gres_request,  // The request contradicts itself.
  hosts,
  feature_name,
  features,
  gres_kind,
  node_count,
  topology,
  gres_on_node,
  cpus_on_node,
  memory_on_node,
  disk_on_node,
  gres_in_job,
  cpus_in_job,
  partition_memory,
  partition_time,
  accounting_limit,
  // Only after Slurm has refused the job, and no Prospect has it. Each suggestion is known to mend
  // it.
  option_value,
};

constexpr bool is_about_nodes(Check check) {
  return check >= Check::gres_request && check <= Check::partition_memory;
}

struct Obstacle {
  Check check;
  // Tells two obstacles of one check apart. For a list such as --gres, it is the element's name.
  std::string subject;
  std::string message;
  // The options that affect it, separated by spaces. The first that the job has is underlined.
  std::string options;
  // They are tried before the numbers in those options are lowered.
  std::vector<Fix> suggestions;
  // It may be wrong, so it counts only after Slurm has refused the job for such a reason.
  bool is_doubtful = false;
  // The job is within the limit by itself. Such an obstacle is also doubtful, so it blocks no job.
  bool waiting_helps = false;
  // For such a limit on each user: "qos", "partition" or "account", whichever its jobs share.
  std::string_view shared_option;

  // Whether it is a reason to give for a job that cannot run. A feature that no node has is the
  // better reason for a constraint that none meets.
  [[nodiscard]] bool explains_no_start() const {
    return !is_doubtful || check == Check::feature_name;
  }
};

// The component's options that bear on the obstacle, in the obstacle's order.
std::vector<const GivenOption*> options_behind(const Obstacle& obstacle,
                                               const Component& component);

// The options that ask for each kind of resource.
inline constexpr std::string_view gres_options = GRES_OPTIONS " ";
inline constexpr std::string_view task_options = "ntasks-per-node ntasks ntasks-per-gpu ";
inline constexpr std::string_view cpu_options = "cpus-per-gpu mincpus cpus-per-task ";
inline constexpr std::string_view memory_options = "mem mem-per-cpu mem-per-gpu ";

}  // namespace spolicy
