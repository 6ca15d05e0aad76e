#include "spank/host/snapshot/record_json.hpp"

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
