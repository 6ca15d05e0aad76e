// Reads an audit line back.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "spank/host/audit/record.hpp"
#include "spank/policy/facts/fact_names.hpp"

namespace spolicy {
namespace {

using ParsedJson = nlohmann::json;

struct BadField : std::runtime_error {
  explicit BadField(std::string_view name)
      : std::runtime_error(fmt::format("\"{}\" is missing or malformed", name)) {}
};

const ParsedJson& field(const ParsedJson& object, const char* name, ParsedJson::value_t type) {
  const auto found = object.find(name);
  if (found == object.end() || found->type() != type) throw BadField(name);
  return *found;
}

const std::string& text_field(const ParsedJson& object, const char* name) {
  return field(object, name, ParsedJson::value_t::string).get_ref<const std::string&>();
}

std::size_t number_field(const ParsedJson& object, const char* name) {
  return field(object, name, ParsedJson::value_t::number_unsigned).get<std::size_t>();
}

bool flag_field(const ParsedJson& object, const char* name, bool if_absent) {
  if (!object.contains(name)) return if_absent;
  return field(object, name, ParsedJson::value_t::boolean).get<bool>();
}

std::optional<std::string> optional_text_field(const ParsedJson& object, const char* name) {
  if (!object.contains(name)) return std::nullopt;
  return text_field(object, name);
}

template <class Enum>
Enum enum_field(const ParsedJson& object, const char* name, std::initializer_list<Enum> choices) {
  const std::string& text = text_field(object, name);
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
  for (const auto& [name, entry] : field(json, "given", ParsedJson::value_t::object).items()) {
    if (!entry.is_object()) throw BadField(name);
    component.given.push_back({.name = undashed(name),
                               .text = optional_text_field(entry, "text"),
                               .withheld = flag_field(entry, "withheld", false)});
  }
  for (const auto& [name, entry] : field(json, "facts", ParsedJson::value_t::object).items()) {
    const FactRow* row = find_fact_row(name);
    if (row == nullptr) continue;
    auto value = typed_value(entry, row->type);
    if (!value) throw BadField(name);
    component.facts.emplace_hint(component.facts.end(), name, std::move(*value));
  }
  if (json.contains("absent")) {
    const auto names = typed_value(field(json, "absent", ParsedJson::value_t::array), Type::list);
    if (!names) throw BadField("absent");
    component.absent = std::get<List>(*names);
  }
  return component;
}

Memberships parse_memberships(const ParsedJson& json) {
  Memberships member_of;
  if (!json.contains("member_of")) return member_of;
  for (const auto& [name, entry] : field(json, "member_of", ParsedJson::value_t::object).items()) {
    if (!entry.is_boolean()) throw BadField(name);
    member_of.emplace(name, entry.get<bool>());
  }
  return member_of;
}

Finding parse_finding(const ParsedJson& json) {
  return {
      .rule = text_field(json, "rule"),
      .level = enum_field(json, "level", {Level::reject, Level::warn, Level::note, Level::audit}),
      .component = number_field(json, "component")};
}

RecordedRewrite parse_rewrite(const ParsedJson& json) {
  const bool unset = json.contains("value") && json.at("value").is_null();
  const std::string& target = text_field(json, "option");
  return {.rewrite = {.rule = text_field(json, "rule"),
                      .component = number_field(json, "component"),
                      .option = variable_named(target) ? target : undashed(target),
                      .change = unset ? Change::unset : Change::set,
                      .value = unset ? std::nullopt : optional_text_field(json, "value"),
                      .applied = flag_field(json, "applied", true)},
          .withheld = flag_field(json, "withheld", false)};
}

Stamp parse_stamp(const ParsedJson& json) {
  const std::string& release = text_field(json, "slurm");
  if (!has_shape(release, "00.00") || release.starts_with('0')) throw BadField("slurm");
  Stamp stamp{.time = text_field(json, "time"),
              .user = text_field(json, "user"),
              .host = text_field(json, "host"),
              .command = text_field(json, "command"),
              .gate = text_field(json, "gate"),
              .release = {std::stoi(release), std::stoi(release.substr(3))},
              .faults = json.contains("faults") ? number_field(json, "faults") : 0,
              .truncated = flag_field(json, "truncated", false)};
  if (!has_shape(stamp.time, "0000-00-00T00:00:00Z")) throw BadField("time");
  return stamp;
}

template <class Item>
std::vector<Item> list_field(const ParsedJson& json, const char* name,
                             Item (*parse)(const ParsedJson&)) {
  std::vector<Item> items;
  for (const auto& each : field(json, name, ParsedJson::value_t::array)) {
    items.push_back(parse(each));
  }
  return items;
}

}  // namespace

std::variant<Record, Failure> parse_record(std::string_view json) {
  const auto parsed = ParsedJson::parse(json, nullptr, false);
  if (parsed.is_discarded()) return Failure{"it is not valid JSON"};
  try {
    if (const std::size_t format = number_field(parsed, "format"); format != audit_format) {
      return Failure{
          fmt::format("it has format {}, and this spolicy reads format {}", format, audit_format)};
    }
    Record record{.stamp = parse_stamp(parsed)};
    record.verdict = enum_field(parsed, "verdict", {Verdict::accept, Verdict::reject});
    record.components = list_field(parsed, "components", parse_component);
    record.findings = list_field(parsed, "findings", parse_finding);
    record.rewrites = list_field(parsed, "rewrites", parse_rewrite);
    record.member_of = parse_memberships(parsed);
    return record;
  } catch (const BadField& error) {
    return Failure{error.what()};
  }
}

}  // namespace spolicy
