// What is known of a cluster. Each record is fetched as a whole, and only when it is needed.
#pragma once

#include <cstdint>
#include <ctime>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "parser/model/units.hpp"

namespace spolicy {

using Names = std::vector<std::string>;
// By Slurm's name for a trackable resource: "cpu", "mem" (in MiB), "node", "gres/gpu:a100".
using Tres = std::map<std::string, Count, std::less<>>;

// From slurm.conf.
struct ClusterSettings {
  std::string name;
  bool has_accounting = false;
  bool enforces_associations = false;
  bool enforces_qos = false;
  bool enforces_limits = false;
  bool enforces_safe_limits = false;    // A job starts only if what is left of a budget covers it.
  bool bills_largest_resource = false;  // PriorityFlags=MAX_TRES.
  bool allocates_cores = false;         // A job gets every thread of each core that it uses.
  bool one_task_per_core = false;
  bool jobs_may_use_reserved_cores = false;
  bool tries_all_partitions = false;  // A job_submit plugin picks one for a job that names none.
  // The records may be out of date, and nothing can confirm them. It is never in a snapshot.
  bool is_unconfirmed = false;
  std::time_t snapshot_written = 0;  // Only beside is_unconfirmed.
  // Settings with too many values to have a member each, as in "SchedulerParameters=bf_continue".
  Names parameters;
};

// What may change a job, or run it elsewhere, after the command has sent it.
struct Routing {
  bool is_federated = false;
  bool has_other_filter = false;  // A job_submit plugin or script of the site's own.
};

struct PartitionList {
  Names names;
  std::optional<std::string> default_name;
};

// Slurm keeps a size per CPU and a size per node in one field.
struct MemorySetting {
  Mebibytes size;
  bool per_cpu = false;
};

struct AccessList {
  Names allowed;  // Empty if all are.
  Names denied;
};

// The defaults and limits on memory are the cluster's where the partition has none.
struct Partition {
  std::string name;
  std::string node_list;  // As Slurm writes it. It shows whether a snapshot has the same nodes.
  bool is_up = true;
  bool is_hidden = false;
  bool is_exclusive = false;
  bool is_for_root = false;
  bool needs_reservation = false;
  bool memory_is_consumable = false;
  Minutes max_time = Minutes::everything();
  std::optional<Minutes> default_time;
  Count min_nodes = 0;
  std::optional<Count> max_nodes;
  std::optional<Count> max_cpus_per_node;
  std::optional<MemorySetting> default_memory;
  std::optional<MemorySetting> max_memory;
  std::optional<Mebibytes> def_mem_per_gpu;
  std::optional<Count> def_cpus_per_gpu;
  AccessList accounts;
  AccessList qos;
  Names groups;  // Empty if all are allowed.
  std::optional<std::string> own_qos;
  bool has_zero_memory_per_cpu = false;  // DefMemPerCPU=0, which is not quite no default.
  Count total_nodes = 0;
  Count total_cpus = 0;
  bool has_other_flags = false;  // One that the model does not cover.
  // Older snapshots lack these two, so each default rules no job out.
  std::optional<std::string> billing_weights;  // As in slurm.conf, and empty if it has none.
  bool may_allocate_sockets = true;
};

struct NodeGres {
  std::string name;
  std::optional<std::string> type;
  Count count = 0;
};

// Nodes that are alike.
struct NodeKind {
  Count count = 0;
  Count cpus = 0;      // Those that jobs can have.
  Count all_cpus = 0;  // With those that are reserved for the system.
  Count sockets = 1;
  Count cores_per_socket = 1;
  Count threads_per_core = 1;
  Mebibytes memory;  // What jobs can have.
  Mebibytes all_memory;
  Mebibytes tmp_disk;
  std::vector<NodeGres> gres;
  Names features;
};

// The nodes of one partition, whatever state they are in.
struct NodeKinds {
  std::vector<NodeKind> kinds;
  // False if others may join at any time, or if the controller hides some. In the second case there
  // are no kinds.
  bool is_complete = true;
};

// What a job can have of a node.
struct NodeSize {
  Count cpus = 0;
  std::optional<Mebibytes> memory;  // Nothing if slurm.conf does not state it.
  Count gpus = 0;
};

// The least and the most of each resource, among the nodes of one partition.
struct NodeSizeRange {
  NodeSize smallest;
  NodeSize largest;
};

// The names of the nodes of each of a partition's kinds. Few jobs need them.
struct HostsByKind {
  std::vector<Names> hosts;
};

// What a limit for a user, an account or a group may count, beside the trackable resources.
namespace limit_on {
inline constexpr std::string_view running_jobs = "running-jobs";      // MaxJobs, GrpJobs.
inline constexpr std::string_view submitted_jobs = "submitted-jobs";  // MaxSubmit, GrpSubmit.
inline constexpr std::string_view wall_minutes = "wall-minutes";      // GrpWall.
// A resource's name follows these two, as in "minutes/cpu".
inline constexpr std::string_view minutes = "minutes/";                  // GrpTRESMins.
inline constexpr std::string_view running_minutes = "running-minutes/";  // *TRESRunMins.
}  // namespace limit_on

// The limits of a QOS or an association.
struct JobLimits {
  std::optional<Minutes> max_time;
  Tres per_job;
  Tres per_node;
  Tres per_user;
  Tres per_account;
  Tres per_group;
  Tres minutes_per_job;
  Tres least_per_job;
};

// How much of its limits a QOS has in use, under the same keys as those.
struct QosUse {
  Tres in_all;
  std::map<Count, Tres> by_uid;
  std::map<std::string, Tres> by_account;
};

struct Qos {
  std::string name;
  JobLimits limits;
  // Its flags.
  bool overrides_partition_qos = false;
  bool overrides_max_time = false;
  bool overrides_max_nodes = false;
  bool overrides_min_nodes = false;
  bool needs_reservation = false;
  bool scales_time = false;      // By UsageFactorSafe.
  bool scales_limits = false;    // By LimitFactor.
  bool has_other_flags = false;  // One that the model does not cover.
  bool denies_on_limit = false;
  std::optional<QosUse> in_use;  // No snapshot has it.
};

struct QosList {
  Names names;
};

// An account above an association. Its limits hold for all the jobs under it together.
struct AccountLimits {
  std::string account;
  JobLimits limits;
  std::optional<Tres> in_use;  // No snapshot has it.
};

struct Association {
  std::string account;
  std::optional<std::string> partition;
  std::optional<Names> parent_accounts;  // Unknown under PrivateData=usage.
  Names qos;
  std::string default_qos;
  bool has_default_qos = false;  // Otherwise Slurm falls back on the one above.
  JobLimits limits;
  std::vector<AccountLimits> limits_above;  // Of the accounts that have any, the nearest first.
  // No snapshot has these two.
  std::optional<Tres> in_use;
  std::optional<Count> uid;
};

struct UserAccounts {
  std::optional<std::string> default_account;
  bool is_operator = false;  // An operator may use any QOS.
  std::vector<Association> associations;
};

struct AccountList {
  Names names;
};

struct Reservation {
  std::string name;
  std::optional<std::string> partition;
  bool is_maintenance = false;
  std::time_t start = 0;
  std::string start_text;  // In local time, as "2030-01-31 08:00".
  std::time_t end = 0;
  std::string end_text;
  std::string node_list;  // Only for maintenance.
};

struct ReservationList {
  std::vector<Reservation> reservations;
  bool is_complete = true;  // False under PrivateData=reservations.
};

struct LicenseList {
  Tres totals;
};

// One of slurmctld's records, by the names that job_submit.lua has for its fields.
struct LuaRecord {
  std::string name;
  Tres numbers;
  std::map<std::string, std::string, std::less<>> texts;

  [[nodiscard]] std::optional<Count> number(std::string_view field) const {
    const auto found = numbers.find(field);
    return found != numbers.end() ? std::optional(found->second) : std::nullopt;
  }
  [[nodiscard]] std::optional<std::string> text(std::string_view field) const {
    const auto found = texts.find(field);
    return found != texts.end() ? std::optional(found->second) : std::nullopt;
  }
};

// Only `spolicy compare` needs these.
struct LuaRecords {
  std::vector<LuaRecord> partitions;
  std::vector<LuaRecord> reservations;
  Tres qos_priorities;
};

// There is no partition, QOS or user of that name.
struct NoSuchRecord {};

using ClusterRecord = std::variant<NoSuchRecord, ClusterSettings, PartitionList, Partition,
                                   NodeKinds, HostsByKind, QosList, Qos, UserAccounts, AccountList,
                                   ReservationList, LicenseList, LuaRecords, Routing>;

// Each comment says what the record's name is, if it has one.
enum class RecordKind : std::uint8_t {
  settings,
  partition_list,
  partition,  // The partition.
  nodes,      // The partition.
  hosts,      // The partition.
  qos_list,
  qos,   // The QOS, in lower case.
  user,  // The user, in lower case.
  account_list,
  reservations,
  licenses,
  lua_records,
  routing,
};

// The members that a snapshot holds. Their names are its keys: rename a member only with its old
// key.
template <class Record, class Visit>
void for_each_member(const Visit& visit) {
#define MEMBER(name) visit(#name, &Record::name)
#define IS(Type) std::is_same_v<Record, Type>
  // clang-format off
  if constexpr (IS(ClusterSettings)) {
    MEMBER(name), MEMBER(has_accounting), MEMBER(enforces_associations), MEMBER(enforces_qos),
    MEMBER(enforces_limits), MEMBER(enforces_safe_limits), MEMBER(bills_largest_resource),
    MEMBER(allocates_cores), MEMBER(one_task_per_core),
    MEMBER(jobs_may_use_reserved_cores), MEMBER(tries_all_partitions), MEMBER(parameters);
  } else if constexpr (IS(Routing)) {
    MEMBER(is_federated), MEMBER(has_other_filter);
  } else if constexpr (IS(PartitionList)) {
    MEMBER(names), MEMBER(default_name);
  } else if constexpr (IS(MemorySetting)) {
    MEMBER(size), MEMBER(per_cpu);
  } else if constexpr (IS(AccessList)) {
    MEMBER(allowed), MEMBER(denied);
  } else if constexpr (IS(Partition)) {
    MEMBER(name), MEMBER(node_list), MEMBER(is_up), MEMBER(is_hidden), MEMBER(is_exclusive),
    MEMBER(is_for_root), MEMBER(needs_reservation), MEMBER(memory_is_consumable), MEMBER(max_time),
    MEMBER(default_time), MEMBER(min_nodes), MEMBER(max_nodes), MEMBER(max_cpus_per_node),
    MEMBER(default_memory), MEMBER(max_memory), MEMBER(def_mem_per_gpu), MEMBER(def_cpus_per_gpu),
    MEMBER(accounts), MEMBER(qos), MEMBER(groups), MEMBER(own_qos), MEMBER(billing_weights),
    MEMBER(may_allocate_sockets),
    MEMBER(has_zero_memory_per_cpu), MEMBER(total_nodes), MEMBER(total_cpus),
    MEMBER(has_other_flags);
  } else if constexpr (IS(NodeGres)) {
    MEMBER(name), MEMBER(type), MEMBER(count);
  } else if constexpr (IS(NodeKind)) {
    MEMBER(count), MEMBER(cpus), MEMBER(all_cpus), MEMBER(sockets), MEMBER(cores_per_socket),
    MEMBER(threads_per_core), MEMBER(memory), MEMBER(all_memory), MEMBER(tmp_disk), MEMBER(gres),
    MEMBER(features);
  } else if constexpr (IS(NodeKinds)) {
    MEMBER(kinds), MEMBER(is_complete);
  } else if constexpr (IS(HostsByKind)) {
    MEMBER(hosts);
  } else if constexpr (IS(JobLimits)) {
    MEMBER(max_time), MEMBER(per_job), MEMBER(per_node), MEMBER(per_user), MEMBER(per_account),
    MEMBER(per_group), MEMBER(minutes_per_job), MEMBER(least_per_job);
  } else if constexpr (IS(Qos)) {
    MEMBER(name), MEMBER(limits), MEMBER(overrides_partition_qos), MEMBER(overrides_max_time),
    MEMBER(overrides_max_nodes), MEMBER(overrides_min_nodes), MEMBER(needs_reservation),
    MEMBER(scales_time), MEMBER(scales_limits), MEMBER(denies_on_limit), MEMBER(has_other_flags);
  } else if constexpr (IS(QosList) || IS(AccountList)) {
    MEMBER(names);
  } else if constexpr (IS(Association)) {
    MEMBER(account), MEMBER(partition), MEMBER(parent_accounts), MEMBER(qos), MEMBER(default_qos),
    MEMBER(has_default_qos), MEMBER(limits), MEMBER(limits_above);
  } else if constexpr (IS(AccountLimits)) {
    MEMBER(account), MEMBER(limits);
  } else if constexpr (IS(UserAccounts)) {
    MEMBER(default_account), MEMBER(is_operator), MEMBER(associations);
  } else if constexpr (IS(Reservation)) {
    MEMBER(name), MEMBER(partition), MEMBER(is_maintenance), MEMBER(start), MEMBER(start_text),
    MEMBER(end), MEMBER(end_text), MEMBER(node_list);
  } else if constexpr (IS(ReservationList)) {
    MEMBER(reservations), MEMBER(is_complete);
  } else if constexpr (IS(LicenseList)) {
    MEMBER(totals);
  } else if constexpr (IS(LuaRecord)) {
    MEMBER(name), MEMBER(numbers), MEMBER(texts);
  } else if constexpr (IS(LuaRecords)) {
    MEMBER(partitions), MEMBER(reservations), MEMBER(qos_priorities);
  } else {
    static_assert(IS(NoSuchRecord));
  }
  // clang-format on
#undef IS
#undef MEMBER
}

}  // namespace spolicy
