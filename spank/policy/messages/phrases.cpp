#include "spank/policy/messages/phrases.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/model/printable.hpp"
#include "spank/policy/model/regex.hpp"

#include "spank/policy/model/site_fact.hpp"

namespace spolicy {
namespace {

std::string describe_bound(const Bound& bound) {
  const auto* fact = std::get_if<Fact>(&bound);
  return fact != nullptr ? subject_of(*fact) : shown_value(std::get<Value>(bound));
}

std::string describe_presence(const Fact& fact, bool present) {
  const std::string subject = subject_of(fact);
  if (subject.starts_with("--")) return subject + (present ? " is given" : " is not given");
  if (fact.type == Type::flag && fact.site() != nullptr)
    return subject + (present ? " is true" : " is false");
  if (fact.type == Type::flag) return (present ? "it is " : "it is not ") + subject;
  if (fact.type == Type::count) return subject + (present ? " is not 0" : " is 0");
  return subject + (present ? " is set" : " is not set");
}

}  // namespace

std::string subject_of(const Fact& fact) {
  if (fact.kind != Fact::Kind::row) return "--" + fact.key;
  if (fact.key.empty()) return std::string(fact.row->meaning);
  return fmt::format("{} {}", fact.row->meaning, fact.key);
}

std::string subjects_of(std::span<const Fact* const> facts) {
  List subjects;
  for (const Fact* fact : facts) {
    if (std::ranges::count(subjects, subject_of(*fact)) == 0) subjects.push_back(subject_of(*fact));
  }
  return each_of(subjects);
}

std::string shown_value(const Value& value) {
  constexpr std::size_t longest = 100;
  if (value == Value(Mebibytes::everything())) return "all there is";
  if (value == Value(unlimited_count)) return "unlimited";
  if (std::holds_alternative<std::string>(value) || std::holds_alternative<List>(value)) {
    return fmt::format("\"{}\"", shortened(to_text(value), longest));
  }
  return to_text(value);
}

std::string describe_choices(const Matcher& matcher) {
  constexpr std::size_t most_listed = 12;
  List choices;
  for (const Value& value : matcher.values) {
    if (choices.size() == most_listed) {
      choices.push_back(fmt::format("one of {} more", matcher.values.size() - most_listed));
      break;
    }
    choices.push_back(shown_value(value));
  }
  for (const Fact& fact : matcher.facts) choices.push_back(subject_of(fact));
  for (const auto& glob : matcher.globs) choices.push_back("like " + glob);
  for (const auto& regex : matcher.regexes) choices.push_back("of the form " + regex->pattern);
  if (matcher.file) choices.push_back("listed in " + matcher.file->path());
  return either_of(choices);
}

std::string describe(const Entry& entry) {
  if (entry.matcher.present) return describe_presence(entry.fact, *entry.matcher.present);
  return fmt::format("{} is {}", subject_of(entry.fact), describe_values(entry));
}

std::string describe_values(const Entry& entry) {
  const Matcher& matcher = entry.matcher;
  const bool is_date = entry.fact.type == Type::date;
  List parts;
  if (matcher.min && matcher.max && !matcher.min_excluded && !matcher.max_excluded) {
    parts.push_back(
        fmt::format("from {} to {}", describe_bound(*matcher.min), describe_bound(*matcher.max)));
  } else {
    const char* from = is_date ? "on or after " : "at least ";
    const char* to = is_date ? "on or before " : "at most ";
    if (matcher.min_excluded) from = is_date ? "after " : "more than ";
    if (matcher.max_excluded) to = is_date ? "before " : "less than ";
    if (matcher.min) parts.push_back(from + describe_bound(*matcher.min));
    if (matcher.max) parts.push_back(to + describe_bound(*matcher.max));
  }
  if (matcher.has_choices()) parts.push_back(describe_choices(matcher));
  return join(parts, " and ");
}

std::string describe(const Clause& clause, const Entry* left_out) {
  List parts;
  for (const Entry& entry : clause.entries) {
    if (&entry != left_out) parts.push_back(describe(entry));
  }
  if (clause.lua) parts.push_back("the job meets " + describe(*clause.lua));
  return join(parts, " and ");
}

std::string describe(std::span<const Clause> alternatives, const Entry* left_out) {
  List parts;
  for (const Clause& clause : alternatives) parts.push_back(describe(clause, left_out));
  return join(parts, ", or ");
}

std::string describe(const LuaExpression& expression) {
  const auto facts = facts_read(expression);
  return facts.empty() ? "a condition of the site's"
                       : "the site's condition on " + subjects_of(facts);
}

std::string describe_missing(const Fact& fact) {
  if (const auto own = fact.details().when_missing; !own.empty()) return std::string(own);
  if (fact.kind == Fact::Kind::row && fact.type == Type::count && !fact.key.empty()) {
    return fmt::format("--{} must ask for {}", options_behind(fact).front(), fact.key);
  }
  if (const SiteFact* own = fact.site(); own != nullptr && own->table != nullptr) {
    return subject_of(fact) + (fact.type == Type::flag    ? " must be true"
                               : fact.type == Type::count ? " must be above 0"
                                                          : " must be set");
  }
  return subject_of(fact) + " is required";
}

std::string describe_present(const Fact& fact) {
  if (const auto own = fact.details().when_present; !own.empty()) return std::string(own);
  const bool is_counted = fact.type == Type::count && fact.kind == Fact::Kind::row;
  return subject_of(fact) + (is_counted ? " must be 0" : " is not allowed");
}

}  // namespace spolicy
