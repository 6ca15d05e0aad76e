#include "spank/policy/facts/option_facts.hpp"

#include <algorithm>
#include <array>

#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

struct OptionFactRow {
  std::string_view option;
  FactTraits traits;
  std::string_view bare_text;  // What the option means without a value.
  std::string_view placeholder;
};

constexpr FactTraits free_text{.user_controlled = true};
constexpr FactTraits secret_text{.privacy = Privacy::secret, .user_controlled = true};

// Only the options that differ from the rest. Whether the controller can see an option is in the
// table of spank/job_desc.
constexpr auto option_fact_rows = std::to_array<OptionFactRow>({
    {"account", {.comparison = Comparison::ignore_case}},
    {"chdir", free_text, {}, "DIRECTORY"},
    {"comment", free_text},
    {"error", free_text},
    {"exclusive", {}, "node"},
    {"export", secret_text},
    {"extra", free_text},
    {"job-name", free_text},
    {"mail-type",
     {.comparison = Comparison::ignore_case, .user_controlled = true, .comma_list = true}},
    {"mail-user", free_text},
    {"nice", {}, "100"},
    {"output", free_text},
    {"partition", {.comma_list = true}},
    {"qos", {.comparison = Comparison::ignore_case, .comma_list = true}},
    {"wrap", secret_text},
});

OptionFactRow row_of_option(std::string_view option) {
  const auto* row = std::ranges::find(option_fact_rows, option, &OptionFactRow::option);
  if (row != option_fact_rows.end()) return *row;
  return {option, option.starts_with("site-") ? free_text : FactTraits{}};
}

std::optional<Value> typed_value(const Option& option, std::string_view text, RangeEnd end) {
  switch (option.type) {
    case ValueType::flag:
      return true;
    case ValueType::integer:
      return parse_integer(text);
    case ValueType::time:
      return parse_time(text);
    case ValueType::memory: {
      // 0 asks for all of a node's memory, but for none of its disk.
      const auto size = parse_memory(text);
      return size && size->unlimited && option.name == "tmp" ? Mebibytes::of(0) : size;
    }
    case ValueType::node_range: {
      const auto range = parse_node_range(text);
      if (!range) return std::nullopt;
      return end == RangeEnd::least ? range->least : range->most;
    }
    case ValueType::text:
      break;
  }
  return std::string(text);
}

}  // namespace

Type type_of(const Option& option) {
  switch (option.type) {
    case ValueType::flag:
      return Type::flag;
    case ValueType::integer:
    case ValueType::node_range:
      return Type::count;
    case ValueType::time:
      return Type::time;
    case ValueType::memory:
      return Type::size;
    case ValueType::text:
      break;
  }
  return Type::text;
}

FactTraits traits_of_option(std::string_view option) { return row_of_option(option).traits; }

std::string_view placeholder_of_option(std::string_view option) {
  return row_of_option(option).placeholder;
}

Value value_when_bare(std::string_view option) {
  const Option* known = find_option(option);
  if (known == nullptr) return true;
  return typed_value(*known, row_of_option(option).bare_text, RangeEnd::least).value_or(true);
}

std::optional<Value> option_value(const GivenOption& given, RangeEnd end) {
  if (!given.text) return value_when_bare(given.name);
  const Option* known = find_option(given.name);
  // Slurm takes "--qos=" and then uses the default, so it must not meet a requirement.
  if (given.text->empty() && (known == nullptr || known->arity == Arity::required)) {
    return std::nullopt;
  }
  if (known == nullptr) return *given.text;
  return typed_value(*known, *given.text, end);
}

}  // namespace spolicy
