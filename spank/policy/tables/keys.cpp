#include "spank/policy/tables/keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/cursor.hpp"
#include "parser/values/hostlist.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

bool has_text_keys(const Fact& key) { return key.type == Type::text || key.type == Type::list; }

std::string text_key(const Fact& key, std::string_view text) {
  return key.ignores_case() ? lower_case(text) : std::string(text);
}

List keys_written(const Fact& key, std::string_view written) {
  constexpr Count most_hosts = 10'000;
  constexpr std::size_t longest_shown = 80;
  if (written.empty() || written == any_other_key) return {std::string(written)};
  if (key.traits.comparison == Comparison::host_list) {
    if (count_hosts(written).value_or(most_hosts + 1) > most_hosts) {
      throw RuleFault({.message = fmt::format("\"{}\" is not a list of at most {} hosts",
                                              shortened(written, longest_shown), most_hosts)});
    }
    List hosts;
    for_each_host(written, [&hosts](const std::string& host) {
      hosts.push_back(host);
      return true;
    });
    return hosts;
  }
  if (has_text_keys(key)) return {text_key(key, written)};
  const auto value = parse_value(key.type, key.type == Type::flag ? lower_case(written) : written);
  if (value) return {to_text(*value)};
  throw RuleFault(
      {.message = fmt::format("the key {} takes {}, not \"{}\"", key.name, describe_type(key.type),
                              shortened(written, longest_shown))});
}

}  // namespace

List job_keys(const Fact& key, const std::optional<Value>& value) {
  if (!value) return {key.type == Type::flag ? "false" : ""};
  const auto elements = key.traits.comma_list ? parse_value(Type::list, to_text(*value)) : value;
  const auto* list = elements ? std::get_if<List>(&*elements) : nullptr;
  List keys;
  for (const std::string& each : list != nullptr ? *list : List{to_text(*value)}) {
    keys.push_back(text_key(key, each));
  }
  if (keys.empty()) keys.emplace_back();
  return keys;
}

List row_keys(const List& starts, const Fact& key, std::string_view written) {
  List keys;
  for (const std::string& own : keys_written(key, written)) {
    for (const std::string& start : starts) keys.push_back(start + own + key_end);
  }
  return keys;
}

bool is_compared_as_text(const Fact& key) {
  return has_text_keys(key) && key.traits.comparison != Comparison::host_list;
}

bool is_for_others(const Fact& key, std::string_view written, const List& of_job) {
  const bool is_plain_number =
      key.type == Type::count && !written.starts_with('0') && made_of(written, decimal_digits);
  if ((!is_compared_as_text(key) && !is_plain_number) || written == any_other_key) return false;
  return std::ranges::none_of(of_job, [&](const std::string& each) {
    return key.ignores_case() ? equal_ignoring_case(each, written) : each == written;
  });
}

}  // namespace spolicy
