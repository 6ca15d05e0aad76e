#include <algorithm>

#include "parser/values/constraint.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/resources.hpp"
#include "spank/policy/model/printable.hpp"
#include "tests/fuzz/targets.hpp"

namespace spolicy::fuzz {

void values(Input& input) {
  const Command command = any_command(input);
  const Release release = any_release(input);
  const std::vector<std::string> texts = remaining_words(input);
  const std::string& text = texts.front();

  for (const Option& option : all_options()) {
    if (exists_in(option, command, release)) accepts(option, text, command, release);
  }
  if (const auto time = parse_time(text)) {
    expect(parse_time(to_text(*time)) == time, "a printed time parses to the same value");
  }
  if (const auto size = parse_memory(text)) {
    expect(parse_memory(to_text(*size)) == size, "a printed size parses to the same value");
  }
  if (const auto range = parse_node_range(text)) {
    expect(range->least <= range->most, "a range of nodes is in order");
  }
  for (const std::string_view option : options_for_gres) gres_in_option(option, text, release);
  cpus_in_tres(text, release);
  parse_licenses(text);
  count_hosts(text);
  contains_host(text, texts.back());
  contains_hosts(text, texts.back());
  expect_printable(printable(text));
}

void constraints(Input& input) {
  const auto nodes = input.ConsumeIntegralInRange<Count>(1, 8);
  const std::vector<std::string> texts = remaining_words(input);
  const std::string& constraint = texts.front();
  if (texts.size() > 1) and_constraint(constraint, texts.back(), nodes);

  const auto result = and_constraint(constraint, "el9", nodes);
  if (!result) return;
  const std::vector<std::string> names = feature_names(*result);
  expect(std::count(names.begin(), names.end(), "el9") == 1, "the feature is added");
  expect(and_constraint(*result, "el9", nodes) == result, "adding it twice changes nothing");
}

}  // namespace spolicy::fuzz
