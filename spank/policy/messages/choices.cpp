#include "spank/policy/messages/choices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "parser/values/text.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/messages/phrases.hpp"
#include "spank/policy/messages/private_parts.hpp"

namespace spolicy {
namespace {

constexpr std::size_t most_choices_listed = 12;
constexpr std::size_t nearest_few = 3;

List values_allowed(Job& job, const Matcher& matcher) {
  List values;
  for (const Value& value : matcher.values) values.push_back(to_text(value));
  for (const Fact& fact : matcher.facts) {
    if (fact.is_secret()) continue;
    const auto read = [&] { return job.read(fact); };
    const auto [value, unknown] =
        job.evaluation.options.quick_messages ? read() : job.evaluation.resolve(read);
    if (unknown != nullptr || !value) continue;
    const auto* elements = std::get_if<List>(&*value);
    for (const std::string& each : elements != nullptr ? *elements : List{to_text(*value)}) {
      values.push_back(each);
    }
  }
  return values;
}

// Comparing a name with each line takes about 1 ms for 2,000, which the controller cannot spare.
List lines_allowed(const Job& job, const Entry& entry) try {
  const std::size_t most_bytes = job.evaluation.options.quick_messages ? 4096 : 1 << 20;
  if (!entry.matcher.file) return {};
  const ListFile& list = job.evaluation.cache().list(*entry.matcher.file);
  if (list.size_in_bytes() > most_bytes) return {};
  const auto lines = list.lines();
  return {lines.begin(), lines.end()};
} catch (const RuleFault&) {
  return {};
}

List nearest_of(const List& values, std::string_view users_value) {
  constexpr std::size_t longest_compared = 64;
  const std::string typed = lower_case(users_value.substr(0, longest_compared));
  std::vector<std::pair<std::size_t, std::size_t>> distances;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const std::string value = lower_case(values[at].substr(0, longest_compared));
    distances.emplace_back(typed.empty() ? 0 : edit_distance(typed, value), at);
  }
  std::partial_sort(distances.begin(), distances.begin() + nearest_few, distances.end());
  List few;
  for (std::size_t at = 0; at < nearest_few; ++at) few.push_back(values[distances[at].second]);
  return few;
}

}  // namespace

Choices choices_for(Job& job, const Entry& entry, std::string_view users_value) {
  List values = values_allowed(job, entry.matcher);
  // A list of users or hosts is no use to one who is not on it.
  if (!options_behind(entry.fact).empty()) {
    for (std::string& line : lines_allowed(job, entry)) values.push_back(std::move(line));
  }
  std::set<std::string> seen;
  std::erase_if(values, [&seen](const std::string& value) { return !seen.insert(value).second; });
  Choices choices{.count = values.size()};
  choices.nearest = values.size() > most_choices_listed ? nearest_of(values, users_value) : values;
  if (users_value.empty() || has_order(entry.fact.type)) return choices;
  if (const auto meant = clearly_meant(users_value, choices.nearest)) {
    choices.has_typo = true;
    std::stable_partition(choices.nearest.begin(), choices.nearest.end(),
                          [&](auto& each) { return each == *meant; });
  }
  return choices;
}

std::string describe_choices_for(Job& job, const Entry& entry, std::string_view users_value) {
  if (names_users(entry.fact)) {
    return describe_choices(without_private_parts(Clause{{entry}}).entries.front().matcher);
  }
  const Matcher& matcher = entry.matcher;
  const bool lists_all = matcher.values.size() <= most_choices_listed;
  if (lists_all && matcher.facts.empty() && !matcher.file) return describe_choices(matcher);
  const Choices choices = choices_for(job, entry, users_value);
  List shown;
  for (const std::string& each : choices.nearest) {
    shown.push_back(has_order(entry.fact.type) ? each : shown_value(each));
  }
  if (shown.empty()) return describe_choices(matcher);
  const auto is_site_fact = [](const Fact& fact) { return fact.site() != nullptr; };
  if (!matcher.has_patterns() && shown.size() == choices.count && !matcher.facts.empty() &&
      std::ranges::all_of(matcher.facts, is_site_fact)) {
    return either_of(shown);
  }
  const std::string kind =
      lists_all ? describe_choices(matcher) : fmt::format("one of {} values", choices.count);
  const bool is_whole =
      shown.size() == choices.count && matcher.globs.empty() && matcher.regexes.empty();
  return fmt::format("{}{} {}", kind, is_whole ? ":" : ", such as", either_of(shown));
}

}  // namespace spolicy
