#include "parser/options/option_queries.hpp"

#include <fmt/core.h>

#include "parser/options/option_table.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {

bool is_typed(const Component& component, std::string_view name) {
  const GivenOption* given = component.find(name);
  return given != nullptr && given->origin.kind != Origin::Kind::environment &&
         !given->origin.from_later_group;
}

bool is_later(const Component& component, std::string_view one, std::string_view other) {
  const GivenOption* first = component.find(one);
  const GivenOption* second = component.find(other);
  return first != nullptr && second != nullptr && first > second;
}

bool same_value(const GivenOption& one, const GivenOption& other) {
  if (one.text == other.text) return true;
  const Option* option = find_option(one.name);
  if (option == nullptr || !one.text || !other.text) return false;
  const auto agree = [&](auto parse) {
    const auto value = parse(*one.text);
    return value && value == parse(*other.text);
  };
  return (option->type == ValueType::time && agree(parse_time)) ||
         (option->type == ValueType::memory && agree(parse_memory)) ||
         (option->type != ValueType::text && agree(parse_integer));
}

Refusal invalid_value(const GivenOption& given) {
  return {fmt::format("\"{}\" is not a valid --{}", given.text.value_or(""), given.name),
          Refusal::Kind::value,
          {given}};
}

bool tres_per_task_mentions(const Component& component, std::string_view resource) {
  return has_part(lower_case(component.text("tres-per-task").value_or("")), resource);
}

bool tres_per_task_has_same_gpus(const Component& component) {
  const auto gpus = component.text("gpus-per-task").value_or("");
  const auto type = has_part(gpus, ":") ? ":" + lower_case(Cursor{gpus}.take_field(":")) : "";
  return tres_per_task_mentions(component, "gres/gpu" + type) ||
         tres_per_task_mentions(component, "gres:gpu" + type);
}

}  // namespace spolicy
