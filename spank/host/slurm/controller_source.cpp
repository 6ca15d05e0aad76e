#include "spank/host/slurm/controller_source.hpp"

#include <algorithm>
#include <cstdint>

#include "parser/values/text.hpp"
#include "spank/host/slurm/controller_checks.hpp"
#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/slurm/lua_records.hpp"
#include "spank/host/slurm/node_kinds.hpp"
#include "spank/host/slurm/partition_fields.hpp"
#include "spank/host/slurm/private_symbols.hpp"
#include "spank/host/system/this_host.hpp"

namespace spolicy {
namespace {

// Slurm 25.05 and 25.11 renamed these.
#ifdef CR_MEMORY
constexpr unsigned consumable_memory = CR_MEMORY;
constexpr unsigned consumable_cores = CR_CORE | CR_SOCKET;
constexpr unsigned consumable_sockets = CR_SOCKET;
constexpr unsigned one_task_per_core = CR_ONE_TASK_PER_CORE;
#else
constexpr unsigned consumable_memory = SELECT_MEMORY;
constexpr unsigned consumable_cores = SELECT_CORE | SELECT_SOCKET;
constexpr unsigned consumable_sockets = SELECT_SOCKET;
constexpr unsigned one_task_per_core = SELECT_ONE_TASK_PER_CORE;
#endif
#ifdef PRIORITY_FLAGS_MAX_TRES_GRES
constexpr unsigned bills_largest = PRIORITY_FLAGS_MAX_TRES | PRIORITY_FLAGS_MAX_TRES_GRES;
#else
constexpr unsigned bills_largest = PRIORITY_FLAGS_MAX_TRES;
#endif
#ifdef CTL_CONF_ASRU
constexpr std::uint64_t allows_reserved_cores = CTL_CONF_ASRU;
#else
constexpr std::uint64_t allows_reserved_cores = CONF_FLAG_ASRU;
#endif

template <class Conf>
Names parameters_of(const Conf& conf) {
  Names all;
  const auto add = [&all](const char* key, const char* values) {
    for (const std::string_view value : split(text_of(values), ','))
      all.push_back(std::string(key).append("=").append(value));
  };
  add("SelectType", conf.select_type);
  add("SchedulerParameters", conf.sched_params);
  add("NodeFeaturesPlugins", conf.node_features_plugins);
  if constexpr (requires { conf.license_params; }) add("LicenseParameters", conf.license_params);
  if (conf.max_node_cnt != NO_VAL && conf.max_node_cnt != 0) all.emplace_back("MaxNodeCount");
  return all;
}

Routing routing_of(ControllerRecords& records) {
  const slurm_conf_t& conf = loaded_slurm_conf(records.libslurm());
  const std::string_view plugins = text_of(conf.job_submit_plugins);
  // Slurm's own change nothing that the model reads, or else pick a partition.
  const auto is_other = [&](std::string_view name) {
    name.remove_prefix(name.rfind('/') + 1);
    if (name == "lua") return gate_state(plugins, text_of(conf.slurm_conf)) == GateState::off;
    return !has_word("all_partitions defaults logging partition pbs require_timelimit throttle",
                     name);
  };
  return {uses_slurmdbd(text_of(conf.accounting_storage_type)) && records.is_federated(),
          std::ranges::any_of(split(plugins, ','), is_other)};
}

ClusterSettings settings_from(const slurm_conf_t& conf) {
  const bool has_accounting = uses_slurmdbd(text_of(conf.accounting_storage_type));
  const auto enforces = [&](Enforced what) { return has_accounting && is_enforced(conf, what); };
  const auto picks_partition = [](const std::string& plugin) {
    return plugin.ends_with("all_partitions") || plugin.ends_with("partition");
  };
  return {.name = std::string(text_of(conf.cluster_name)),
          .has_accounting = has_accounting,
          .enforces_associations = enforces(Enforced::associations),
          .enforces_qos = enforces(Enforced::qos),
          .enforces_limits = enforces(Enforced::limits),
          .enforces_safe_limits = enforces(Enforced::safe),
          .bills_largest_resource = (conf.priority_flags & bills_largest) != 0,
          .allocates_cores = (conf.select_type_param & consumable_cores) != 0,
          .one_task_per_core = (conf.select_type_param & one_task_per_core) != 0,
          .jobs_may_use_reserved_cores = (conf.conf_flags & allows_reserved_cores) != 0,
          .tries_all_partitions =
              std::ranges::any_of(names_of(conf.job_submit_plugins), picks_partition),
          .parameters = parameters_of(conf)};
}

std::optional<MemorySetting> memory_in_field(std::uint64_t field) {
  const auto size = static_cast<Count>(field & ~MEM_PER_CPU);
  return (field & MEM_PER_CPU) != 0 ? memory_setting(size, {}) : memory_setting({}, size);
}

std::optional<Count> gpu_default(void* libslurm, const partition_info_t& partition,
                                 std::uint16_t type) {
  for (auto* list : {partition.job_defaults_list, loaded_slurm_conf(libslurm).job_defaults_list}) {
    std::optional<Count> found;
    for (const auto* entry : items_of<job_defaults_t>(libslurm, list)) {
      if (entry->type == type) found = static_cast<Count>(entry->value);
    }
    if (found) return found;
  }
  return std::nullopt;
}

Partition partition_from(void* libslurm, const partition_info_t& it) {
  const slurm_conf_t& conf = loaded_slurm_conf(libslurm);
  const bool has_own_selection =
      it.cr_type != 0 && (conf.select_type_param & consumable_cores) != 0;
  Partition partition{
      .memory_is_consumable =
          ((has_own_selection ? it.cr_type : conf.select_type_param) & consumable_memory) != 0,
      .default_memory = memory_in_field(conf.def_mem_per_cpu),
      .max_memory = memory_in_field(conf.max_mem_per_cpu),
      .def_cpus_per_gpu = gpu_default(libslurm, it, JOB_DEF_CPU_PER_GPU),
      .billing_weights = std::string(text_of(it.billing_weights_str)),
      .may_allocate_sockets = ((it.cr_type | conf.select_type_param) & consumable_sockets) != 0};
  partition.has_zero_memory_per_cpu = conf.def_mem_per_cpu == MEM_PER_CPU;
  if (const auto size = gpu_default(libslurm, it, JOB_DEF_MEM_PER_GPU)) {
    partition.def_mem_per_gpu = Mebibytes::of(*size);
  }
  return partition_from_fields(lua_partition(it), std::move(partition));
}

PartitionList partition_list(ControllerRecords& records) {
  PartitionList list;
  for (const partition_info_t& partition : records.partitions()) {
    list.names.emplace_back(text_of(partition.name));
    if ((partition.flags & PART_FLAG_DEFAULT) != 0) list.default_name = list.names.back();
  }
  return list;
}

ReservationList reservation_list(ControllerRecords& records) {
  ReservationList list{.is_complete = !records.is_private(PRIVATE_DATA_RESERVATIONS)};
  for (const reserve_info_t& it : records.reservations()) {
    Reservation& added = list.reservations.emplace_back(
        Reservation{.name = std::string(text_of(it.name)),
                    .is_maintenance = (it.flags & RESERVE_FLAG_MAINT) != 0});
    if (!text_of(it.partition).empty()) added.partition = it.partition;
    if (!added.is_maintenance) continue;
    added.start = it.start_time;
    added.start_text = local_time_text(it.start_time);
    added.end = it.end_time;
    added.end_text = local_time_text(it.end_time);
    added.node_list = text_of(it.node_list);
  }
  return list;
}

LicenseList license_list(ControllerRecords& records) {
  LicenseList list;
  for (const slurm_license_info_t& it : records.licenses()) {
    list.totals[std::string(text_of(it.name))] += it.total;
  }
  return list;
}

}  // namespace

bool uses_slurmdbd(std::string_view storage_type) { return storage_type.ends_with("slurmdbd"); }

SharedRecord ControllerSource::fetch(RecordKind kind, const std::string& name) try {
  return record_of(kind, name);
} catch (const NotKnown&) {
  return nullptr;
} catch (const MissingSymbol& error) {
  throw LookUpFailed(error.what());
}

SharedRecord ControllerSource::record_of(RecordKind kind, const std::string& name) {
  switch (kind) {
    case RecordKind::settings:
      return share(settings_from(loaded_slurm_conf(records_.libslurm())));
    case RecordKind::partition_list:
      return share(partition_list(records_));
    case RecordKind::partition:
    case RecordKind::nodes:
    case RecordKind::hosts:
      return partition_record(kind, name);
    case RecordKind::qos_list: {
      QosList list;
      for (const auto& [key, qos] : qos_records().qos) list.names.push_back(qos.name);
      return share(std::move(list));
    }
    case RecordKind::qos: {
      const auto& all = qos_records().qos;
      return all.contains(name) ? share(all.at(name)) : share(NoSuchRecord{});
    }
    case RecordKind::user:
      return user_record(name);
    case RecordKind::account_list:
      if (records_.is_private(PRIVATE_DATA_USAGE)) return nullptr;
      // The answer about one user has every account too.
      if (!accounting_ || accounting_->accounts.empty()) load_all_users();
      return share(AccountList{qos_records().accounts});
    case RecordKind::reservations:
      return share(reservation_list(records_));
    case RecordKind::lua_records: {
      LuaRecords lua = lua_records_from(records_.partitions(), records_.reservations());
      if (uses_slurmdbd(text_of(loaded_slurm_conf(records_.libslurm()).accounting_storage_type)))
        lua.qos_priorities = qos_records().qos_priorities;
      return share(std::move(lua));
    }
    case RecordKind::routing:
      return share(routing_of(records_));
    case RecordKind::licenses:
      break;
  }
  return share(license_list(records_));
}

SharedRecord ControllerSource::partition_record(RecordKind kind, const std::string& name) {
  const auto all = records_.partitions();
  const auto found = std::ranges::find(all, name, [](auto& each) { return text_of(each.name); });
  if (found == all.end()) return share(NoSuchRecord{});
  if (kind == RecordKind::partition) return share(partition_from(records_.libslurm(), *found));
  GroupedNodes grouped = group_nodes(*found, records_.nodes());
  return kind == RecordKind::nodes ? share(std::move(grouped.nodes))
                                   : share(std::move(grouped.hosts));
}

const AccountingRecords& ControllerSource::qos_records() {
  if (!accounting_) {
    accounting_ = read_accounting(records_.libslurm(), *records_.accounting(Names{}));
  }
  // Every database has one, so the controller has not heard from slurmdbd yet.
  if (accounting_->qos.empty()) throw NotKnown();
  return *accounting_;
}

SharedRecord ControllerSource::user_record(const std::string& name) {
  if (!has_all_users_ && !std::ranges::binary_search(asked_users_, name)) load_users({name});
  const auto& users = qos_records().users;
  if (users.contains(name)) return share(users.at(name));
  return records_.is_private(PRIVATE_DATA_USAGE) ? nullptr : share(NoSuchRecord{});
}

void ControllerSource::load_users(const Names& names) {
  // The controller compares each association with each name, so with many it is quicker to send
  // all.
  constexpr std::size_t most_named = 100;
  if (names.size() > most_named) load_all_users();
  if (has_all_users_) return;
  accounting_ = read_accounting(records_.libslurm(), *records_.accounting(names));
  asked_users_.clear();
  for (const std::string& name : names) asked_users_.push_back(lower_case(name));
  sort_unique(asked_users_);
}

Names ControllerSource::load_all_users() {
  if (!has_all_users_) {
    accounting_ = read_accounting(records_.libslurm(), *records_.accounting(std::nullopt));
  }
  has_all_users_ = true;
  Names names;
  for (const auto& entry : qos_records().users) names.push_back(entry.first);
  return names;
}

}  // namespace spolicy
