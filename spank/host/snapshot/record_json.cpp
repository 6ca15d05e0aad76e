#include "spank/host/snapshot/record_json.hpp"

#include <array>
#include <nlohmann/json.hpp>
#include <type_traits>

namespace spolicy {
namespace {

using RecordJson = nlohmann::json;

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
ClusterRecord record_as(std::string_view json) {
  Record record;
  read_json(RecordJson::parse(json), record);
  return record;
}

constexpr std::array<RecordFormat, 13> record_formats{{
    {RecordKind::settings, "settings", record_as<ClusterSettings>},
    {RecordKind::partition_list, "partitions", record_as<PartitionList>},
    {RecordKind::partition, "partition", record_as<Partition>},
    {RecordKind::nodes, "nodes", record_as<NodeKinds>},
    {RecordKind::hosts, "hosts", record_as<HostsByKind>},
    {RecordKind::qos_list, "qos-list", record_as<QosList>},
    {RecordKind::qos, "qos", record_as<Qos>},
    {RecordKind::user, "user", record_as<UserAccounts>},
    {RecordKind::account_list, "accounts", record_as<AccountList>},
    {RecordKind::reservations, "reservations", record_as<ReservationList>},
    {RecordKind::licenses, "licenses", record_as<LicenseList>},
    {RecordKind::lua_records, "lua", record_as<LuaRecords>},
    {RecordKind::routing, "routing", record_as<Routing>},
}};

}  // namespace

std::string record_to_json(const ClusterRecord& record) {
  return std::visit([](const auto& each) { return json_of(each); }, record)
      .dump(-1, ' ', false, RecordJson::error_handler_t::replace);
}

std::span<const RecordFormat> all_record_formats() { return record_formats; }

}  // namespace spolicy
