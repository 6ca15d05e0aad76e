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
  [[nodiscard]] Tres tres_of(const std::uint64_t* amounts) const {
    Tres tres;
    for (std::uint32_t at = 0; amounts != nullptr && at < message_.tres_cnt; ++at) {
      if (amounts[at] >= NO_VAL64) continue;
      tres.emplace(text_of(message_.tres_names[at]), static_cast<Count>(amounts[at]));
    }
    return tres;
  }

  static std::optional<Minutes> wall_of(std::uint32_t minutes) {
    return minutes < NO_VAL ? std::optional(Minutes::of(minutes)) : std::nullopt;
  }

  [[nodiscard]] Qos qos_of(const slurmdb_qos_rec_t& qos) const {
    const auto has = [&qos](auto flag) { return (qos.flags & flag) != 0; };
    return {.name = std::string(text_of(qos.name)),
            .limits = {.max_time = wall_of(qos.max_wall_pj),
                       .per_job = tres_of(qos.max_tres_pj_ctld),
                       .per_node = tres_of(qos.max_tres_pn_ctld),
                       .per_user = tres_of(qos.max_tres_pu_ctld),
                       .per_account = tres_of(qos.max_tres_pa_ctld),
                       .per_group = tres_of(qos.grp_tres_ctld),
                       .minutes_per_job = tres_of(qos.max_tres_mins_pj_ctld),
                       .least_per_job = tres_of(qos.min_tres_pj_ctld)},
            .overrides_partition_qos = has(QOS_FLAG_OVER_PART_QOS),
            .overrides_max_time = has(QOS_FLAG_PART_TIME_LIMIT),
            .overrides_max_nodes = has(QOS_FLAG_PART_MAX_NODE),
            .overrides_min_nodes = has(QOS_FLAG_PART_MIN_NODE),
            .needs_reservation = has(QOS_FLAG_REQ_RESV),
            .scales_time = has(QOS_FLAG_USAGE_FACTOR_SAFE) && (qos.usage_factor < 1),
            .scales_limits = (qos.limit_factor > 1) && (qos.limit_factor < NO_VAL)};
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
                                       .per_group = tres_of(record.grp_tres_ctld),
                                       .minutes_per_job = tres_of(record.max_tres_mins_ctld)}};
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
      for (const auto& [resource, most] : tres_of(account.grp_tres_ctld)) {
        Count& limit = association.limits.per_group.try_emplace(resource, most).first->second;
        limit = std::min(limit, most);
      }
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
