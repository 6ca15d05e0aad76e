// Reads an audit line back.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include <type_traits>
#include "spank/host/audit/record.hpp"
#include "spank/policy/facts/fact_names.hpp"

namespace spolicy {
namespace {

using ParsedJson = nlohmann::json;

struct BadField : std::runtime_error {
  explicit BadField(std::string_view name)
      : std::runtime_error(fmt::format("\"{}\" is missing or malformed", name)) {}
};

// The library would turn -1 or 1.5 into a count, and its errors do not name the field.
template <class Held>
Held field(const ParsedJson& object, const char* name) try {
  const ParsedJson& json = object.at(name);
  if (std::is_same_v<Held, std::size_t> && !json.is_number_unsigned()) throw BadField(name);
  return json.get<Held>();
} catch (const ParsedJson::exception&) {
  throw BadField(name);
}

template <class Held>
std::optional<Held> optional_field(const ParsedJson& object, const char* name) {
  return object.contains(name) ? std::optional(field<Held>(object, name)) : std::nullopt;
}

const ParsedJson& part(const ParsedJson& object, const char* name, ParsedJson::value_t type) {
  const auto found = object.find(name);
  if (found == object.end() || found->type() != type) throw BadField(name);
  return *found;
}

template <class Enum>
Enum enum_field(const ParsedJson& object, const char* name, std::initializer_list<Enum> choices) {
  const auto text = field<std::string>(object, name);
  for (const Enum choice : choices) {
    if (to_text(choice) == text) return choice;
  }
  throw BadField(name);
}

// `shape` has a 0 for each digit.
bool has_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char letter, char wanted) {
    return wanted == '0' ? letter >= '0' && letter <= '9' : letter == wanted;
  });
}

std::string undashed(const std::string& option) {
  if (!option.starts_with("--")) throw BadField(option);
  return option.substr(2);
}

std::optional<Value> typed_value(const ParsedJson& json, Type type) {
  if (json.is_string()) return parse_value(type, json.get_ref<const std::string&>());
  if (json.is_boolean() && type == Type::flag) return json.get<bool>();
  if (json.is_array() && type == Type::list) {
    if (std::ranges::all_of(json, &ParsedJson::is_string)) return json.get<List>();
  }
  if (!json.is_number_integer()) return std::nullopt;
  const auto number = json.get<Count>();
  if (type == Type::time) return Minutes::of(number);
  if (type == Type::size) return Mebibytes::of(number);
  return type == Type::count ? std::optional<Value>(number) : std::nullopt;
}

RecordedComponent parse_component(const ParsedJson& json) {
  RecordedComponent component;
  for (const auto& [name, entry] : part(json, "given", ParsedJson::value_t::object).items()) {
    if (!entry.is_object()) throw BadField(name);
    component.given.push_back(
        {.name = undashed(name),
         .text = optional_field<std::string>(entry, "text"),
         .withheld = optional_field<bool>(entry, "withheld").value_or(false)});
  }
  for (const auto& [name, entry] : part(json, "facts", ParsedJson::value_t::object).items()) {
    const FactRow* row = find_fact_row(name);
    if (row == nullptr) continue;
    auto value = typed_value(entry, row->type);
    if (!value) throw BadField(name);
    component.facts.emplace_hint(component.facts.end(), name, std::move(*value));
  }
  component.absent = optional_field<List>(json, "absent").value_or(List{});
  return component;
}

Finding parse_finding(const ParsedJson& json) {
  return {
      .rule = field<std::string>(json, "rule"),
      .level = enum_field(json, "level", {Level::reject, Level::warn, Level::note, Level::audit}),
      .component = field<std::size_t>(json, "component"),
      .message = optional_field<std::string>(json, "message").value_or(""),
      .hint = optional_field<std::string>(json, "hint").value_or("")};
}

RecordedRewrite parse_rewrite(const ParsedJson& json) {
  const bool unset = json.contains("value") && json.at("value").is_null();
  const auto target = field<std::string>(json, "option");
  return {.rewrite = {.rule = field<std::string>(json, "rule"),
                      .component = field<std::size_t>(json, "component"),
                      .option = variable_named(target) ? target : undashed(target),
                      .change = unset ? Change::unset : Change::set,
                      .value = unset ? std::nullopt : optional_field<std::string>(json, "value"),
                      .applied = optional_field<bool>(json, "applied").value_or(true)},
          .withheld = optional_field<bool>(json, "withheld").value_or(false)};
}

Stamp parse_stamp(const ParsedJson& json) {
  const auto release = field<std::string>(json, "slurm");
  if (!has_shape(release, "00.00") || release.starts_with('0')) throw BadField("slurm");
  Stamp stamp{.time = field<std::string>(json, "time"),
              .user = field<std::string>(json, "user"),
              .host = field<std::string>(json, "host"),
              .command = field<std::string>(json, "command"),
              .gate = field<std::string>(json, "gate"),
              .release = {std::stoi(release), std::stoi(release.substr(3))},
              .faults = optional_field<std::size_t>(json, "faults").value_or(0),
              .truncated = optional_field<bool>(json, "truncated").value_or(false),
              .id = parse_audit_id(optional_field<std::string>(json, "id").value_or(""))};
  if (!has_shape(stamp.time, "0000-00-00T00:00:00Z")) throw BadField("time");
  return stamp;
}

template <class Item>
std::vector<Item> list_field(const ParsedJson& json, const char* name,
                             Item (*parse)(const ParsedJson&)) {
  std::vector<Item> items;
  for (const auto& each : part(json, name, ParsedJson::value_t::array)) {
    items.push_back(parse(each));
  }
  return items;
}

}  // namespace

std::optional<AuditId> parse_audit_id(std::string_view text) {
  constexpr int hexadecimal = 16;
  AuditId id = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), id, hexadecimal);
  return error == std::errc() && end == text.end() ? std::optional(id) : std::nullopt;
}

std::variant<Record, Failure> parse_record(std::string_view json) {
  const auto parsed = ParsedJson::parse(json, nullptr, false);
  if (parsed.is_discarded()) return Failure{"it is not valid JSON"};
  try {
    if (const auto format = field<std::size_t>(parsed, "format"); format != audit_format) {
      return Failure{
          fmt::format("it has format {}, and this spolicy reads format {}", format, audit_format)};
    }
    Record record{.stamp = parse_stamp(parsed)};
    record.verdict = enum_field(parsed, "verdict", {Verdict::accept, Verdict::reject});
    record.components = list_field(parsed, "components", parse_component);
    record.findings = list_field(parsed, "findings", parse_finding);
    record.rewrites = list_field(parsed, "rewrites", parse_rewrite);
    record.member_of = optional_field<Memberships>(parsed, "member_of").value_or(Memberships{});
    return record;
  } catch (const BadField& error) {
    return Failure{error.what()};
  }
}

}  // namespace spolicy
