// tests/cluster/agreement/test_can_run.py holds what is covered against real daemons. The covered
// flags of a partition and of a QOS are listed where they are read, in spank/host/slurm.
#include "spank/cluster/fit/coverage.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "parser/model/release_differences.hpp"
#include "parser/options/option_table.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/text.hpp"

namespace spolicy {
namespace {

// The model works out what these ask for.
constexpr std::string_view modelled_options =
    "account array constraint cores-per-socket cpus-per-gpu cpus-per-task exclude exclusive "
    "extra-node-info gpus gpus-per-node gpus-per-socket gpus-per-task gres hint licenses mem "
    "mem-per-cpu mem-per-gpu mincpus nodelist nodes ntasks ntasks-per-core ntasks-per-gpu "
    "ntasks-per-node ntasks-per-socket overcommit partition qos reservation sockets-per-node "
    "threads-per-core time time-min tmp tres-per-task";
// These can only delay a job, or leave it fewer nodes.
constexpr std::string_view narrowing_options =
    "batch begin consolidate-segments contiguous deadline delay-boot dependency distribution extra "
    "gpu-bind "
    "gres-flags mem-bind nice no-kill oversubscribe segment signal spread-job spread-segments "
    "switches tres-bind use-min-nodes wckey";
// These play no part in the choice of nodes. A job for another cluster is not judged at all.
constexpr std::string_view unrelated_options =
    "accel-bind acctg-freq async bcast bcast-exclude bell chdir clusters comment compress "
    "container container-id container-type context cpu-bind cpu-freq debugger-test disable-status "
    "epilog error exact export export-file get-user-env gpu-freq hold ignore-pbs ignore-signals "
    "immediate input job-name kill-command kill-on-bad-exit kill-on-invalid-dep label mail-type "
    "mail-user mcs-label mem-update mpi msg-timeout multi-prog network no-bell no-requeue no-shell "
    "oom-kill-step open-mode output overlap parsable preserve-env priority profile prolog "
    "propagate pty quiet quit-on-interrupt reboot requeue resv-ports send-libs slurmd-debug "
    "stepmgr task-epilog task-prolog test-only threads treewidth unbuffered verbose wait "
    "wait-all-nodes wait-for-children whole wrap x11";

// The starts of the values that are covered, for each setting in ClusterSettings::parameters.
bool is_covered_parameter(std::string_view parameter) {
  Cursor text{parameter};
  if (text.skip("SelectType=")) return text.rest.ends_with("cons_tres");
  // These say when, and in which order, the scheduler tries the jobs.
  // clang-format off
  return text.skip("SchedulerParameters=") && text.skip_keyword({
      "allow_zero_lic", "assoc_limit_", "batch_sched_delay", "bb_", "bf_", "build_queue_timeout",
      "correspond_after_task_cnt", "default_queue_depth", "defer", "delay_boot", "disable_",
      "enable_", "extra_constraints", "ignore_numa", "ignore_prefer_validation",
      "kill_invalid_depend", "max_", "no_", "nohold_on_prolog_fail", "pack_serial_at_end",
      "partition_job_depth", "preempt_", "reduce_completing_frag", "requeue_", "salloc_wait_nodes",
      "sbatch_wait_nodes", "sched_", "spec_cores_first", "step_retry_", "time_min_as_soft_limit",
      "whole_"});
  // clang-format on
}

using Touches = bool (*)(const Obstacle&);

bool touches_all(const Obstacle& /*obstacle*/) { return true; }
// A stale snapshot most often gets these wrong, and Slurm refuses such a job by itself.
bool touches_names(const Obstacle& it) { return it.check <= Check::partition_access; }
bool touches_licenses(const Obstacle& it) { return it.check == Check::license; }
bool touches_features(const Obstacle& it) {
  return it.check == Check::feature_name || it.check == Check::features;
}
bool touches_time(const Obstacle& it) { return it.subject == "time" || it.subject == "minutes"; }
bool touches_all_but_time(const Obstacle& it) { return !touches_names(it) && it.subject != "time"; }
// Whatever depends on the CPUs, memory or GRES that the job gets.
bool touches_size(const Obstacle& it) {
  return it.check >= Check::topology && it.check != Check::partition_time && it.subject != "time";
}
// The same, and whatever depends on which nodes it can have.
bool touches_nodes(const Obstacle& it) {
  const bool is_partition_limit =
      it.check == Check::partition_time || (it.check == Check::node_count && it.subject != "exist");
  return it.check >= Check::hosts && !is_partition_limit && it.subject != "time";
}

// Something that is not covered, and whose reach is known. Any other touches every obstacle.
struct Gap {
  std::string_view name;  // An option, or the start of a parameter.
  Touches touches;
};

constexpr auto known_gaps = std::to_array<Gap>({
    {"LicenseParameters", touches_licenses},
    {"MaxNodeCount", touches_nodes},  // Nodes of any size may join.
    {"NodeFeaturesPlugins", touches_nodes},
    {"SchedulerParameters=ignore_constraint_validation", touches_features},
    {"SelectType", touches_all_but_time},
    {"core-spec", touches_size},
    {"cpus-per-tres", touches_size},
    {"mem-per-tres", touches_size},
    {"nodefile", touches_nodes},
    {"ntasks-per-tres", touches_size},
    {"prefer", touches_nodes},
    {"resources", touches_licenses},
    {"thread-spec", touches_size},
});

const Gap* gap_named(std::string_view name) {
  const auto* gap = std::ranges::find_if(
      known_gaps, [name](const Gap& each) { return starts_with_keyword(name, {each.name}); });
  return gap != known_gaps.end() ? gap : nullptr;
}

bool is_covered_option(std::string_view name, Release release) {
  // It belongs to a SPANK plugin, unless it is one that a later Slurm has added.
  if (find_option(name) == nullptr) {
    return gap_named(name) == nullptr &&
           (name.starts_with("site-") || !by_release::is_unknown(release));
  }
  return has_word(modelled_options, name) || has_word(narrowing_options, name) ||
         has_word(unrelated_options, name);
}

const Qos* qos_of_partition(Cluster& cluster, const Partition& partition) try {
  const bool counts = partition.own_qos && cluster.settings().enforces_limits;
  return counts ? cluster.qos(*partition.own_qos) : nullptr;
} catch (const NotKnown&) {
  return nullptr;
}

bool touches_account_list(const Obstacle& it) {
  return it.check == Check::partition_access && it.subject == "account";
}

// Slurm takes AllowAccounts for unset if none of those accounts exists.
bool may_allow_any_account(const FitContext& context, const Partition& partition) try {
  const Names& allowed = partition.accounts.allowed;
  if (allowed.empty() || !by_release::account_lists_cover_children(context.submission.release))
    return false;
  const Names& existing = context.cluster.account_names();
  return std::ranges::find_first_of(allowed, existing, equal_ignoring_case) == allowed.end();
} catch (const NotKnown&) {
  return true;
}

// The next three functions are about things that are covered alone, and not together.

bool may_get_other_time(const ClusterSettings& settings, const Component& component,
                        const Placement& placement, std::span<const Qos* const> both_qos,
                        const Demand& demand) {
  const auto& time = demand.asked.time;
  // A QOS may let --time-min be above --time.
  if (time && !time->unlimited) return demand.time > time;
  // The backfill scheduler then cuts an unlimited time down to a limit.
  const auto stops = [](auto& each) { return has_part(lower_case(each), "assoc_limit_stop"); };
  if (settings.enforces_limits && std::ranges::any_of(settings.parameters, stops)) return true;
  if (time) return false;
  // Slurm takes the default time from one of the partitions, for all of them.
  const auto is_list = [&](auto option) {
    return has_part(component.text(option).value_or(""), ",");
  };
  if (is_list("partition") || is_list("reservation")) return true;
  if (component.text("deadline") || component.text("time-min")) return true;
  // With no default, it picks a time that fits these limits.
  const auto has_grp_wall = [](const auto* it) {
    return it != nullptr && it->limits.per_group.contains(limit_on::wall_minutes);
  };
  const auto picks = [&](const Qos* qos) {
    return has_grp_wall(qos) || (qos != nullptr && qos->denies_on_limit);
  };
  return !placement.partition.default_time &&
         (has_grp_wall(placement.association) || std::ranges::any_of(both_qos, picks));
}

bool may_get_other_size(const Component& component, const Partition& partition,
                        const Demand& demand) {
  const bool has_several = has_part(component.text("partition").value_or(""), ",");
  const Amounts& asked = demand.asked;
  const bool has_mincpus = asked.least_cpus_per_node > asked.task_size().value_or(1);
  if (demand.has_cpus_for_memory && (has_several || asked.overcommit || has_mincpus)) return true;
  if (partition.has_zero_memory_per_cpu && demand.takes_all_memory) return true;
  // Slurm does not always multiply what is asked per GPU by all of these GPUs.
  const bool is_per_gpu =
      demand.cpus_per_gpu > 0 || (demand.memory && demand.memory->per == MemoryDemand::Per::gpu);
  return is_per_gpu && (asked.tasks_per_gpu || asked.gpus.size() > 1);
}

// Slurm may round the GPUs of --ntasks-per-gpu down to none, count fewer sockets than
// --sockets-per-node, or spread --gpus over more nodes than there are tasks.
bool may_get_other_gpus(const Amounts& asked) {
  if (asked.gpus.empty()) return asked.tasks_per_gpu.has_value();
  return std::ranges::any_of(asked.gpus, [&asked](const GresRequest& each) {
    return each.per_socket > 0 || (asked.tasks && !asked.nodes && each.per_job > *asked.tasks);
  });
}

}  // namespace

void add_doubts(const FitContext& context, const Component& component, const Placement& placement,
                const Demand& demand, std::vector<Obstacle>& found) {
  if (found.empty()) return;
  const auto doubt_if = [&found](bool applies, Touches touches) {
    for (Obstacle& each : found) each.is_doubtful = each.is_doubtful || (applies && touches(each));
  };
  const auto doubt_unless_covered = [&](bool is_covered, std::string_view name) {
    const Gap* gap = is_covered ? nullptr : gap_named(name);
    doubt_if(!is_covered, gap != nullptr ? gap->touches : touches_all);
  };
  const ClusterSettings& settings = context.cluster.settings();
  const Release release = context.submission.release;
  for (const GivenOption& each : component.options)
    doubt_unless_covered(is_covered_option(each.name, release), each.name);
  for (const std::string& each : settings.parameters)
    doubt_unless_covered(is_covered_parameter(each), each);
  doubt_if(settings.is_unconfirmed, touches_names);

  const Partition& partition = placement.partition;
  // Slurm may send the job to an alternate partition, or judge it only once this one is up.
  doubt_if(!partition.is_up || partition.has_other_flags, touches_all);
  if (std::ranges::any_of(found, touches_account_list))
    doubt_if(may_allow_any_account(context, partition), touches_account_list);
  const std::array both_qos{placement.qos, qos_of_partition(context.cluster, partition)};
  doubt_if(std::ranges::any_of(both_qos,
                               [](auto* qos) { return qos != nullptr && qos->has_other_flags; }),
           touches_all);
  doubt_if(may_get_other_time(settings, component, placement, both_qos, demand), touches_time);
  doubt_if(may_get_other_size(component, partition, demand), touches_size);
  doubt_if(may_get_other_gpus(demand.asked), touches_nodes);
}

}  // namespace spolicy
