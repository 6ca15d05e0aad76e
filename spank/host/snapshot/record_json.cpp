#include "spank/host/snapshot/record_json.hpp"

#include <nlohmann/json.hpp>
#include <type_traits>

namespace spolicy {
namespace {

using RecordJson = nlohmann::json;

// The keys are the members' names, and are part of the format: rename a member only with a new key.
template <class Record, class Visit>
void for_each_member(const Visit& visit) {
#define MEMBER(name) visit(#name, &Record::name)
#define IS(Type) std::is_same_v<Record, Type>
  // clang-format off
  if constexpr (IS(ClusterSettings)) {
    MEMBER(name), MEMBER(has_accounting), MEMBER(enforces_associations), MEMBER(enforces_qos),
    MEMBER(enforces_limits), MEMBER(allocates_cores), MEMBER(one_task_per_core),
    MEMBER(jobs_may_use_reserved_cores), MEMBER(tries_all_partitions);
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
    MEMBER(accounts), MEMBER(qos), MEMBER(groups), MEMBER(own_qos);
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
    MEMBER(scales_time), MEMBER(scales_limits);
  } else if constexpr (IS(QosList) || IS(AccountList)) {
    MEMBER(names);
  } else if constexpr (IS(Association)) {
    MEMBER(account), MEMBER(partition), MEMBER(parent_accounts), MEMBER(qos), MEMBER(default_qos),
    MEMBER(has_default_qos), MEMBER(limits);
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

template <class Held>
concept PlainValue = std::is_arithmetic_v<Held> || std::is_same_v<Held, std::string> ||
    std::is_same_v<Held, Names> || requires {
  typename Held::mapped_type;
};
template <class Held>
concept AmountValue = std::is_same_v<Held, Minutes> || std::is_same_v<Held, Mebibytes>;
template <class Held>
concept OptionalValue = std::is_same_v<Held, std::optional<typename Held::value_type>>;

template <class Held>
RecordJson json_of(const Held& value) {
  if constexpr (PlainValue<Held>) {
    return value;
  } else if constexpr (AmountValue<Held>) {
    return value.unlimited ? RecordJson("unlimited") : RecordJson(value.count);
  } else if constexpr (OptionalValue<Held>) {
    return value ? json_of(*value) : RecordJson();
  } else if constexpr (requires { value.begin(); }) {
    auto array = RecordJson::array();
    for (const auto& each : value) array.push_back(json_of(each));
    return array;
  } else {
    static const Held usual{};
    auto object = RecordJson::object();
    for_each_member<Held>([&](const char* key, auto member) {
      RecordJson written = json_of(value.*member);
      if (written != json_of(usual.*member)) object[key] = std::move(written);
    });
    return object;
  }
}

template <class Held>
void read_json(const RecordJson& json, Held& value) {
  if constexpr (PlainValue<Held>) {
    json.get_to(value);
  } else if constexpr (AmountValue<Held>) {
    value = json.is_string() ? Held::everything() : Held::of(json.get<Count>());
  } else if constexpr (OptionalValue<Held>) {
    read_json(json, value.emplace());
  } else if constexpr (requires { value.begin(); }) {
    for (const RecordJson& each : json) read_json(each, value.emplace_back());
  } else {
    for_each_member<Held>([&](const char* key, auto member) {
      if (const auto found = json.find(key); found != json.end()) read_json(*found, value.*member);
    });
  }
}

template <class Record>
ClusterRecord record_as(const RecordJson& json) {
  Record record;
  read_json(json, record);
  return record;
}

}  // namespace

std::string record_to_json(const ClusterRecord& record) {
  return std::visit([](const auto& each) { return json_of(each); }, record)
      .dump(-1, ' ', false, RecordJson::error_handler_t::replace);
}

ClusterRecord record_from_json(RecordKind kind, std::string_view json) {
  const RecordJson parsed = RecordJson::parse(json);
  // clang-format off
  switch (kind) {
    case RecordKind::settings: return record_as<ClusterSettings>(parsed);
    case RecordKind::partition_list: return record_as<PartitionList>(parsed);
    case RecordKind::partition: return record_as<Partition>(parsed);
    case RecordKind::nodes: return record_as<NodeKinds>(parsed);
    case RecordKind::hosts: return record_as<HostsByKind>(parsed);
    case RecordKind::qos_list: return record_as<QosList>(parsed);
    case RecordKind::qos: return record_as<Qos>(parsed);
    case RecordKind::user: return record_as<UserAccounts>(parsed);
    case RecordKind::account_list: return record_as<AccountList>(parsed);
    case RecordKind::reservations: return record_as<ReservationList>(parsed);
    case RecordKind::lua_records: return record_as<LuaRecords>(parsed);
    case RecordKind::licenses: break;
  }
  // clang-format on
  return record_as<LicenseList>(parsed);
}

}  // namespace spolicy
