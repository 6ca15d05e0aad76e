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
  if (written.empty() || is_key_pattern(key, written)) return {text_key(key, written)};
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

bool is_key_pattern(const Fact& key, std::string_view written) {
  if (!has_text_keys(key)) return written == any_other_key;
  const bool has_ranges = key.traits.comparison == Comparison::host_list;
  return std::ranges::any_of(written, [has_ranges](char letter) {
    return letter == '*' || letter == '?' || (letter == '[' && !has_ranges);
  });
}

List row_keys(const List& starts, const Fact& key, std::string_view written,
              KeyPatterns& patterns) {
  const bool is_pattern = written != any_other_key && is_key_pattern(key, written);
  List keys;
  for (const std::string& own : keys_written(key, written)) {
    for (const std::string& start : starts) {
      keys.push_back(start + own + key_end);
      if (is_pattern) patterns[start].insert(own);
    }
  }
  return keys;
}

bool is_for_others(const Fact& key, std::string_view written, const List& of_job) {
  const bool is_text = has_text_keys(key) && key.traits.comparison != Comparison::host_list;
  const bool is_plain_number =
      key.type == Type::count && !written.starts_with('0') && made_of(written, decimal_digits);
  if (!is_text && !is_plain_number) return false;
  // A pattern is only for the keys that start as it does.
  const auto is_special = [](char letter) {
    return letter == '*' || letter == '?' || letter == '[' || letter == '\\';
  };
  const std::string_view plain(written.begin(), std::ranges::find_if(written, is_special));
  return std::ranges::none_of(of_job, [&](std::string_view each) {
    if (plain.size() < written.size()) each = each.substr(0, plain.size());
    return each.size() == plain.size() &&
           (key.ignores_case() ? equal_ignoring_case(each, plain) : each == plain);
  });
}

}  // namespace spolicy
