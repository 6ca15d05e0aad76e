#include "spank/host/audit/record.hpp"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <type_traits>
#include <utility>

namespace spolicy {
namespace {

using OrderedJson = nlohmann::ordered_json;
constexpr std::size_t most_members = 15;  // Of a record.

// An ordered object is a vector, and copies all that it holds each time that it grows.
OrderedJson object_for(std::size_t members) {
  auto object = OrderedJson::object();
  object.get_ref<OrderedJson::object_t&>().reserve(members);
  return object;
}

OrderedJson value_json(const Value& value) {
  return std::visit(
      [&value]<class Held>(const Held& held) -> OrderedJson {
        if constexpr (std::is_same_v<Held, Minutes> || std::is_same_v<Held, Mebibytes>) {
          return held.unlimited ? OrderedJson("unlimited") : OrderedJson(held.count);
        } else if constexpr (std::is_same_v<Held, Date>) {
          return to_text(value);
        } else {
          return held;
        }
      },
      value);
}

OrderedJson component_json(const RecordedComponent& component) {
  auto given = object_for(component.given.size());
  for (const auto& option : component.given) {
    auto& entry = given["--" + option.name] = object_for(3);
    if (option.text) entry["text"] = *option.text;
    if (option.withheld) entry["withheld"] = true;
    entry["from"] = option.from;
  }
  auto facts = object_for(component.facts.size());
  for (const auto& [name, value] : component.facts) facts[name] = value_json(value);
  auto json = object_for(3);
  json["given"] = std::move(given);
  json["facts"] = std::move(facts);
  if (!component.absent.empty()) json["absent"] = component.absent;
  return json;
}

void add_fix(OrderedJson& json, const std::vector<OptionChange>& fix) {
  for (const auto& [option, change, value] : fix) {
    const bool is_whole = variable_named(option) || option.starts_with('-');
    OrderedJson& edit =
        json["fix"].emplace_back(OrderedJson{{"option", is_whole ? option : "--" + option}});
    if (change == Change::unset) edit["value"] = nullptr;
    if (value) edit["value"] = *value;
  }
}

OrderedJson finding_json(const Finding& finding) {
  auto json = object_for(6);
  json["rule"] = finding.rule;
  json["level"] = to_text(finding.level);
  json["component"] = finding.component;
  json["message"] = finding.message;
  json["hint"] = finding.hint;
  add_fix(json, finding.fix);
  return json;
}

OrderedJson rewrite_json(const RecordedRewrite& recorded) {
  const Rewrite& rewrite = recorded.rewrite;
  auto json = object_for(6);
  json["rule"] = rewrite.rule;
  json["component"] = rewrite.component;
  json["option"] = variable_named(rewrite.option) ? rewrite.option : "--" + rewrite.option;
  if (rewrite.change == Change::unset) json["value"] = nullptr;
  if (rewrite.value) json["value"] = *rewrite.value;
  if (recorded.withheld) json["withheld"] = true;
  if (!rewrite.applied) json["applied"] = false;
  return json;
}

OrderedJson stamp_json(const Stamp& stamp) {
  auto json = object_for(most_members);
  json["format"] = audit_format;
  json["time"] = stamp.time;
  json["user"] = stamp.user;
  json["host"] = stamp.host;
  json["command"] = stamp.command;
  json["gate"] = stamp.gate;
  if (stamp.id) json["id"] = fmt::format("{:016x}", *stamp.id);
  json["slurm"] = to_text(stamp.release);
  if (stamp.faults > 0) json["faults"] = stamp.faults;
  if (stamp.truncated) json["truncated"] = true;
  return json;
}

template <class Item>
OrderedJson array_json(const std::vector<Item>& items, OrderedJson (*convert)(const Item&)) {
  auto array = OrderedJson::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

}  // namespace

std::string_view to_text(Verdict verdict) {
  constexpr std::array<std::string_view, 3> names{"accept", "reject", "invalid"};
  return names.at(static_cast<std::size_t>(verdict));
}

Record make_record(Decision decision, const Submission& submission, OnError on_error) {
  Record record{.verdict = refuses(decision, on_error) ? Verdict::reject : Verdict::accept,
                .findings = std::move(decision.findings)};
  for (const auto& component : submission.components) {
    const std::size_t index = record.components.size();
    auto& recorded = record.components.emplace_back();
    recorded.given.reserve(component.options.size());
    for (const auto& given : component.options) {
      recorded.given.push_back({given.name, given.text, to_text(given.origin, submission)});
    }
    if (index < decision.facts.size()) recorded.facts = std::move(decision.facts[index]);
  }
  for (const auto& rewrite : decision.rewrites) record.rewrites.push_back({rewrite});
  return record;
}

std::string to_json(const Record& record) {
  auto json = record.stamp ? stamp_json(*record.stamp) : object_for(most_members);
  json["verdict"] = to_text(record.verdict);
  json["components"] = array_json(record.components, component_json);
  if (!record.member_of.empty()) json["member_of"] = record.member_of;
  json["findings"] = array_json(record.findings, finding_json);
  json["rewrites"] = array_json(record.rewrites, rewrite_json);
  if (!record.unjudged.empty()) json["unjudged"] = record.unjudged;
  if (const auto& refusal = record.refusal) {
    json["refusal"] = {
        {"message", refusal->message}, {"hint", refusal->hint}, {"from", refusal->from}};
    add_fix(json["refusal"], refusal->fix);
  }
  return json.dump(-1, ' ', true, OrderedJson::error_handler_t::replace);
}

}  // namespace spolicy
