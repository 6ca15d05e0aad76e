#include "spank/job_desc/partial_update.hpp"

#include <slurm/slurm.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "parser/values/text.hpp"

namespace spolicy {
namespace {

// clang-format off
constexpr auto update_steps = std::to_array<std::string_view>({
  "exclude", "nodelist", "comment extra", "partition qos account reservation", "min-cpus",
  "mincpus", "cpus-per-task", "nodes", "ntasks", "time", "time-min", "requeue no-requeue", "nice",
  "mem mem-per-cpu", "tmp", "sockets-per-node", "cores-per-socket", "threads-per-core",
  "exclusive oversubscribe", "contiguous", "constraint", "prefer",
  "gres gpus gpus-per-socket gpus-per-task cpus-per-gpu mem-per-gpu cpus-per-tres mem-per-tres "
  "tres-per-job tres-per-socket tres-per-task",
  "job-name", "chdir", "error", "output", "wckey", "ntasks-per-node", "ntasks-per-socket",
  "dependency", "begin", "licenses", "reboot", "network", "mail-type", "mail-user"});
// clang-format on

// A template, since Slurm 22.05 has no such field.
bool lists_node_counts(const auto& change) {
  if constexpr (requires { change.job_size_str; }) return change.job_size_str != nullptr;
  return false;
}

// Those that Slurm may deny to a user, or may find invalid only when it comes to them.
bool has_field_that_may_fail(const JobMessage& change) {
  const std::array shorts{change.shared, change.contiguous,      change.core_spec,
                          change.reboot, change.ntasks_per_node, change.ntasks_per_socket};
  const std::array<const char*, 9> texts{
      change.features,  change.prefer,    change.cluster_features,
      change.clusters,  change.wckey,     change.dependency,
      change.tres_bind, change.tres_freq, change.burst_buffer};
  return std::ranges::any_of(shorts, [](auto each) { return each != NO_VAL16; }) ||
         std::ranges::any_of(texts, [](const char* each) { return each != nullptr; }) ||
         change.priority != NO_VAL || change.time_min != NO_VAL || change.nice < NICE_OFFSET ||
         change.end_time != 0 || change.deadline != 0 || lists_node_counts(change);
}

bool has_counts_that_clash(const JobMessage& change, const JobMessage& job) {
  const auto after = [&](std::uint32_t JobMessage::*field) {
    return change.*field != NO_VAL ? change.*field : job.*field;
  };
  const auto is_set = [](std::uint32_t count) { return count != 0 && count != NO_VAL; };
  const std::uint32_t nodes = after(&JobMessage::min_nodes);
  const std::uint32_t most_nodes = after(&JobMessage::max_nodes);
  const bool is_arbitrary = (job.task_dist & SLURM_DIST_STATE_BASE) == SLURM_DIST_ARBITRARY;
  return change.min_cpus == 0 || change.cpus_per_task == 0 || nodes == 0 || nodes == INFINITE ||
         change.num_tasks < nodes || (is_set(most_nodes) && most_nodes < nodes) ||
         is_set(after(&JobMessage::max_cpus)) || is_arbitrary;
}

// A user may raise the time of a pending job as far as its partition allows.
bool is_time_denied(const JobMessage& change, const JobMessage& job, Site& site) {
  if (change.time_limit == NO_VAL) return false;
  if (change.time_limit < job.time_min) return true;
  if (change.time_limit <= job.time_limit) return false;
  const char* listed = change.partition != nullptr ? change.partition : job.partition;
  const auto names = split(listed != nullptr ? listed : "", ',');
  return names.empty() || std::ranges::any_of(names, [&](std::string_view name) {
           const Answer most = site.ask(Question::max_time, name);
           const auto* time = std::get_if<Value>(&most);
           return time == nullptr || *time < Value(Minutes::of(change.time_limit));
         });
}

}  // namespace

std::size_t step_of_update(std::string_view option) {
  const auto* step = std::ranges::find_if(
      update_steps, [option](std::string_view options) { return has_word(options, option); });
  return static_cast<std::size_t>(step - update_steps.begin());
}

bool may_stop_late(const JobMessage& change, const JobMessage& job, bool is_pending, Site& site) {
  return !is_pending || has_field_that_may_fail(change) || has_counts_that_clash(change, job) ||
         is_time_denied(change, job, site);
}

}  // namespace spolicy
