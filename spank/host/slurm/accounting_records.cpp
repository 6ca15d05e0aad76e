#include "spank/host/slurm/accounting_records.hpp"

#include <slurm/slurmdb.h>

#include <algorithm>
#include <cstdint>
#include <set>

#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/model/cluster.hpp"
#include "spank/host/slurm/libslurm.hpp"

namespace spolicy {
namespace {

void add_count(Tres& limits, std::string_view key, std::uint32_t count) {
  if (count < NO_VAL) limits.emplace(key, count);
}

// What some jobs have in use. An array has one amount for each trackable resource, or is null.
struct Counters {
  std::uint32_t resources;
  std::uint32_t running_jobs;
  std::uint32_t submitted_jobs;
  const std::uint64_t* amounts;
  const std::uint64_t* running_seconds = nullptr;
  const long double* seconds = nullptr;
  double wall_seconds = 0;
};

Counters counters_of(const slurmdb_assoc_usage_t& it) {
  return {it.tres_cnt,
          it.used_jobs,
          it.used_submit_jobs,
          it.grp_used_tres,
          it.grp_used_tres_run_secs,
          it.usage_tres_raw,
          it.grp_used_wall};
}

Counters counters_of(const slurmdb_qos_usage_t& it) {
  return {it.tres_cnt,      it.grp_used_jobs,          it.grp_used_submit_jobs,
          it.grp_used_tres, it.grp_used_tres_run_secs, it.usage_tres_raw,
          it.grp_used_wall};
}

// Of one user or account in a QOS. Older releases have no limit on their running minutes.
Counters counters_of(const auto& it, std::uint32_t resources) {
  Counters counters{resources, it.jobs, it.submit_jobs, it.tres};
  if constexpr (requires { it.tres_run_secs; }) counters.running_seconds = it.tres_run_secs;
  return counters;
}

class AccountingReader {
 public:
  AccountingReader(void* libslurm, const assoc_mgr_info_msg_t& message)
      : libslurm_(libslurm), message_(message) {}

  AccountingRecords read() && {
    for (const auto* qos : items_of<slurmdb_qos_rec_t>(libslurm_, message_.qos_list)) {
      qos_names_[qos->id] = text_of(qos->name);
      records_.qos[lower_case(text_of(qos->name))] = qos_of(*qos);
      records_.qos_priorities[lower_case(text_of(qos->name))] = qos->priority;
    }
    const auto associations = items_of<slurmdb_assoc_rec_t>(libslurm_, message_.assoc_list);
    for (const auto* each : associations) {
      if (each->user != nullptr) continue;
      accounts_[each->id] = each;
      records_.accounts.emplace_back(text_of(each->acct));
    }
    sort_unique(records_.accounts);
    for (const auto* each : associations) {
      if (each->user == nullptr) continue;
      UserAccounts& user = records_.users[lower_case(each->user)];
      user.associations.push_back(association_from(*each));
      if (each->is_def == 1) user.default_account = text_of(each->acct);
    }
    for (const auto* each : items_of<slurmdb_user_rec_t>(libslurm_, message_.user_list)) {
      const auto user = records_.users.find(lower_case(text_of(each->name)));
      if (user == records_.users.end()) continue;
      if (each->default_acct != nullptr) user->second.default_account = each->default_acct;
      user->second.is_operator = each->admin_level >= SLURMDB_ADMIN_OPERATOR;
    }
    return std::move(records_);
  }

 private:
  [[nodiscard]] Tres tres_of(const std::uint64_t* amounts, std::string_view prefix = {}) const {
    Tres tres;
    for (std::uint32_t at = 0; amounts != nullptr && at < message_.tres_cnt; ++at) {
      if (amounts[at] >= NO_VAL64) continue;
      tres.emplace(std::string(prefix).append(text_of(message_.tres_names[at])),
                   static_cast<Count>(amounts[at]));
    }
    return tres;
  }

  [[nodiscard]] Tres shared_limits(const std::uint64_t* amounts, const std::uint64_t* run_minutes,
                                   std::uint32_t running, std::uint32_t submitted) const {
    Tres limits = tres_of(amounts);
    limits.merge(tres_of(run_minutes, limit_on::running_minutes));
    add_count(limits, limit_on::running_jobs, running);
    add_count(limits, limit_on::submitted_jobs, submitted);
    return limits;
  }

  // A QOS and an association have the same names for these.
  [[nodiscard]] Tres group_limits(const auto& record) const {
    Tres limits = shared_limits(record.grp_tres_ctld, record.grp_tres_run_mins_ctld,
                                record.grp_jobs, record.grp_submit_jobs);
    limits.merge(tres_of(record.grp_tres_mins_ctld, limit_on::minutes));
    add_count(limits, limit_on::wall_minutes, record.grp_wall);
    return limits;
  }

  // It leaves out a resource that is not in use.
  [[nodiscard]] Tres use_of(const Counters& used) const {
    Tres tres;
    add_count(tres, limit_on::running_jobs, used.running_jobs);
    add_count(tres, limit_on::submitted_jobs, used.submitted_jobs);
    tres.emplace(limit_on::wall_minutes, static_cast<Count>(used.wall_seconds / 60));
    for (std::uint32_t at = 0; at < std::min(used.resources, message_.tres_cnt); ++at) {
      const auto add = [&](std::string_view prefix, const auto* amounts, unsigned unit) {
        if (amounts == nullptr || amounts[at] < unit || amounts[at] >= NO_VAL64) return;
        tres.emplace(std::string(prefix).append(text_of(message_.tres_names[at])),
                     static_cast<Count>(amounts[at] / unit));
      };
      add("", used.amounts, 1);
      add(limit_on::running_minutes, used.running_seconds, 60);
      add(limit_on::minutes, used.seconds, 60);
    }
    return tres;
  }

  [[nodiscard]] std::optional<Tres> use_of(const slurmdb_assoc_rec_t& record,
                                           const JobLimits& limits) const {
    if (record.usage == nullptr || (limits.per_user.empty() && limits.per_group.empty())) return {};
    return use_of(counters_of(*record.usage));
  }

  [[nodiscard]] QosUse use_of(const slurmdb_qos_usage_t& usage, const JobLimits& limits) const {
    const auto entries = [this](const Tres& limited, auto* list) {
      return items_of<slurmdb_used_limits_t>(libslurm_, limited.empty() ? nullptr : list);
    };
    QosUse use{limits.per_group.empty() ? Tres{} : use_of(counters_of(usage))};
    for (const auto* each : entries(limits.per_user, usage.user_limit_list)) {
      if (each->submit_jobs > 0) use.by_uid[each->uid] = use_of(counters_of(*each, usage.tres_cnt));
    }
    for (const auto* each : entries(limits.per_account, usage.acct_limit_list)) {
      use.by_account[lower_case(text_of(each->acct))] = use_of(counters_of(*each, usage.tres_cnt));
    }
    return use;
  }

  static std::optional<Minutes> wall_of(std::uint32_t minutes) {
    return minutes < NO_VAL ? std::optional(Minutes::of(minutes)) : std::nullopt;
  }

  [[nodiscard]] Qos qos_of(const slurmdb_qos_rec_t& qos) const {
    const auto has = [&qos](auto flag) { return (qos.flags & flag) != 0; };
    // PartitionMinNodes, PartitionMaxNodes, PartitionTimeLimit, EnforceUsageThreshold, NoReserve,
    // RequiresReservation, DenyOnLimit, OverPartQOS, NoDecay, UsageFactorSafe and Relative, and the
    // bits that slurmctld uses for itself.
    constexpr std::uint64_t covered_flags = 0x3fff;
    Qos record{
        .name = std::string(text_of(qos.name)),
        .limits = {.max_time = wall_of(qos.max_wall_pj),
                   .per_job = tres_of(qos.max_tres_pj_ctld),
                   .per_node = tres_of(qos.max_tres_pn_ctld),
                   .per_user = shared_limits(qos.max_tres_pu_ctld, qos.max_tres_run_mins_pu_ctld,
                                             qos.max_jobs_pu, qos.max_submit_jobs_pu),
                   .per_account = shared_limits(qos.max_tres_pa_ctld, qos.max_tres_run_mins_pa_ctld,
                                                qos.max_jobs_pa, qos.max_submit_jobs_pa),
                   .per_group = group_limits(qos),
                   .minutes_per_job = tres_of(qos.max_tres_mins_pj_ctld),
                   .least_per_job = tres_of(qos.min_tres_pj_ctld)},
        .overrides_partition_qos = has(QOS_FLAG_OVER_PART_QOS),
        .overrides_max_time = has(QOS_FLAG_PART_TIME_LIMIT),
        .overrides_max_nodes = has(QOS_FLAG_PART_MAX_NODE),
        .overrides_min_nodes = has(QOS_FLAG_PART_MIN_NODE),
        .needs_reservation = has(QOS_FLAG_REQ_RESV),
        .scales_time = has(QOS_FLAG_USAGE_FACTOR_SAFE) && (qos.usage_factor < 1),
        .scales_limits = (qos.limit_factor > 1) && (qos.limit_factor < NO_VAL),
        .has_other_flags = has(QOS_FLAG_BASE & ~covered_flags),
        .denies_on_limit = has(QOS_FLAG_DENY_LIMIT)};
    if (qos.usage != nullptr) record.in_use = use_of(*qos.usage, record.limits);
    return record;
  }

  // The list holds numbers, and a "-" takes one out again.
  [[nodiscard]] Names qos_allowed(const slurmdb_assoc_rec_t& association) const {
    std::set<std::string> names;
    for (const char* entry : items_of<char>(libslurm_, association.qos_list)) {
      const Count number = parse_integer(entry).value_or(0);
      const auto name = qos_names_.find(number < 0 ? -number : number);
      if (name == qos_names_.end()) continue;
      if (number < 0) {
        names.erase(name->second);
      } else {
        names.insert(name->second);
      }
    }
    return {names.begin(), names.end()};
  }

  // The database has filled in what an association inherits, but for the limits on a whole group.
  [[nodiscard]] Association association_from(const slurmdb_assoc_rec_t& record) const {
    Association association{.account = std::string(text_of(record.acct)),
                            .qos = qos_allowed(record),
                            .limits = {.max_time = wall_of(record.max_wall_pj),
                                       .per_job = tres_of(record.max_tres_ctld),
                                       .per_node = tres_of(record.max_tres_pn_ctld),
                                       .per_user = shared_limits(nullptr, nullptr, record.max_jobs,
                                                                 record.max_submit_jobs),
                                       .per_group = group_limits(record),
                                       .minutes_per_job = tres_of(record.max_tres_mins_ctld)}};
    association.in_use = use_of(record, association.limits);
    if (record.uid != NO_VAL) association.uid = record.uid;
    if (!text_of(record.partition).empty()) association.partition = record.partition;
    std::uint32_t default_qos = record.def_qos_id;
    association.has_default_qos = qos_names_.contains(default_qos);
    const bool has_one_qos = association.qos.size() == 1;
    Names parents;
    for (auto parent = accounts_.find(record.parent_id);
         parent != accounts_.end() && parents.size() < accounts_.size();
         parent = accounts_.find(parent->second->parent_id)) {
      const slurmdb_assoc_rec_t& account = *parent->second;
      parents.emplace_back(text_of(account.acct));
      if (const JobLimits limits{.per_group = group_limits(account)}; !limits.per_group.empty())
        association.limits_above.push_back({parents.back(), limits, use_of(account, limits)});
      if (account.parent_id != 0) continue;
      association.parent_accounts = parents;
      if (!qos_names_.contains(default_qos) && !has_one_qos) default_qos = account.def_qos_id;
    }
    const auto named = qos_names_.find(default_qos);
    association.default_qos = has_one_qos ? association.qos.front() : "normal";
    if (named != qos_names_.end()) association.default_qos = named->second;
    return association;
  }

  void* libslurm_;
  const assoc_mgr_info_msg_t& message_;
  std::map<Count, std::string> qos_names_;
  std::map<std::uint32_t, const slurmdb_assoc_rec_t*> accounts_;
  AccountingRecords records_;
};

}  // namespace

AccountingRecords read_accounting(void* libslurm, const assoc_mgr_info_msg_t& message) {
  return AccountingReader(libslurm, message).read();
}

}  // namespace spolicy
