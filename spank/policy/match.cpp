#include "spank/policy/match.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "parser/hostlist.hpp"
#include "parser/text.hpp"
#include "spank/policy/lua/sandbox.hpp"
#include "spank/policy/regex.hpp"

namespace spolicy {
namespace {

using Verdict = Known<std::optional<Mismatch>>;

bool is_comma_list(const Fact& fact) {
  return fact.kind != Fact::Kind::row &&
         (fact.key == "partition" || fact.key == "qos" || fact.key == "mail-type");
}

std::vector<Value> elements_of(const Fact& fact, Value value) {
  if (is_comma_list(fact)) value = parse_value(Type::list, to_text(value)).value_or(value);
  if (const auto* list = std::get_if<List>(&value)) return {list->begin(), list->end()};
  std::vector<Value> alone;
  alone.push_back(std::move(value));
  return alone;
}

bool equals_choice(const Fact& fact, const Value& value, const Value& choice) {
  const auto* text = std::get_if<std::string>(&value);
  const auto* wanted = std::get_if<std::string>(&choice);
  if (text == nullptr || wanted == nullptr) return value == choice;
  if (fact.name == "host") return contains_host(*wanted, *text);
  return ignores_case(fact) ? equal_ignoring_case(*text, *wanted) : *text == *wanted;
}

bool matches_pattern(const Job& job, const Entry& entry, const std::string& text) {
  const Matcher& matcher = entry.matcher;
  const bool caseless = ignores_case(entry.fact);
  for (const auto& glob : matcher.globs) {
    if (fnmatch(glob.c_str(), text.c_str(), caseless ? FNM_CASEFOLD : 0) == 0) return true;
  }
  for (const auto& regex : matcher.regexes) {
    if (regex->matches(text, job.inquiry.gate.longest_regex_text)) return true;
  }
  return matcher.file && matcher.file->has_line(text, caseless);
}

Truth is_a_choice(Job& job, const Entry& entry, const Value& value, Use use) {
  const Matcher& matcher = entry.matcher;
  const auto equals = [&](const Value& choice) { return equals_choice(entry.fact, value, choice); };
  if (std::any_of(matcher.values.begin(), matcher.values.end(), equals)) return {true};
  const auto* text = std::get_if<std::string>(&value);
  if (matches_pattern(job, entry, text != nullptr ? *text : to_text(value))) return {true};
  return true_of_any(matcher.facts, [&](const Fact& fact) -> Truth {
    auto other = job.read(fact);
    if (other.gap || !other.value) return {use != Use::condition, other.gap};
    const auto choices = elements_of(fact, *std::move(other.value));
    return {std::any_of(choices.begin(), choices.end(), equals)};
  });
}

Verdict breach_of(Job& job, const Matcher& matcher, Mismatch::Kind kind, const Value& value,
                  Use use) {
  const bool lower = kind == Mismatch::Kind::below;
  const Bound& bound = lower ? *matcher.min : *matcher.max;
  const auto* fact = std::get_if<Fact>(&bound);
  FactReading limit = fact != nullptr ? job.read(*fact) : FactReading{std::get<Value>(bound)};
  if (limit.gap || (!limit.value && use != Use::condition)) return {std::nullopt, limit.gap};
  if (value == limit.value) {
    if (!(lower ? matcher.min_excluded : matcher.max_excluded)) return {};
  } else if (limit.value && (lower ? value > *limit.value : value < *limit.value)) {
    return {};
  }
  return {Mismatch{kind, value, limit.value}};
}

Verdict element_mismatch(Job& job, const Entry& entry, const Value& value, Use use) {
  const Matcher& matcher = entry.matcher;
  Verdict verdict;
  if (matcher.min) verdict = breach_of(job, matcher, Mismatch::Kind::below, value, use);
  if (matcher.max && !verdict.value && !verdict.gap) {
    verdict = breach_of(job, matcher, Mismatch::Kind::above, value, use);
  }
  if (verdict.value || verdict.gap || !matcher.has_choices()) return verdict;
  const Truth chosen = is_a_choice(job, entry, value, use);
  if (!is_false(chosen)) return {std::nullopt, chosen.gap};
  return {Mismatch{Mismatch::Kind::no_choice, value}};
}

Verdict value_mismatch(Job& job, const Entry& entry, Value value, Use use) {
  Verdict first_failure;
  for (const Value& element : elements_of(entry.fact, std::move(value))) {
    Verdict verdict = element_mismatch(job, entry, element, use);
    // One bad element decides a limit, and one good element anything else.
    if (verdict.gap || verdict.value.has_value() == (use == Use::limit)) return verdict;
    if (!first_failure.value) first_failure = std::move(verdict);
  }
  if (use == Use::limit || first_failure.value) return first_failure;
  return {Mismatch{Mismatch::Kind::absent}};
}

}  // namespace

Known<std::optional<Mismatch>> mismatch(Job& job, const Entry& entry, Use use) {
  auto [value, gap] = job.read(entry.fact);
  if (gap || (!value && use == Use::limit)) return {std::nullopt, std::move(gap)};
  if (const auto wanted = entry.matcher.present) {
    if (is_there(value) == *wanted) return {};
    return {Mismatch{*wanted ? Mismatch::Kind::absent : Mismatch::Kind::present, value}};
  }
  if (!value) return {Mismatch{Mismatch::Kind::absent}};
  try {
    return value_mismatch(job, entry, *std::move(value), use);
  } catch (const RuleFault& fault) {
    return {std::nullopt, gap_of(fault.diagnostic)};
  }
}

Truth holds(Job& job, const Entry& entry, Use use) {
  auto verdict = mismatch(job, entry, use);
  return {!verdict.value, std::move(verdict.gap)};
}

Truth holds(Job& job, const LuaExpression& expression) {
  auto [value, gap] = run_lua(job, expression);
  const bool* flag = value ? std::get_if<bool>(&*value) : nullptr;
  return {value && (flag == nullptr || *flag), std::move(gap)};
}

Truth holds(Job& job, const Clause& clause, Use use) {
  Truth entries =
      true_of_all(clause.entries, [&](const Entry& entry) { return holds(job, entry, use); });
  if (is_false(entries) || !clause.lua) return entries;
  return both(std::move(entries), holds(job, *clause.lua));
}

Truth applies(Job& job, const Rule& rule) {
  const auto condition = [&job](const Clause& clause) {
    return holds(job, clause, Use::condition);
  };
  Truth when = rule.when.empty() ? Truth{true} : true_of_any(rule.when, condition);
  if (is_false(when)) return when;
  return both(std::move(when), negated(true_of_any(rule.unless, condition)));
}

std::optional<Value> matching_part(Job& job, const Entry& entry) {
  auto value = job.read(entry.fact).value;
  if (!value || !entry.matcher.has_choices()) return value;
  for (const Value& element : elements_of(entry.fact, *value)) {
    if (is_true(is_a_choice(job, entry, element, Use::condition))) return element;
  }
  return value;
}

}  // namespace spolicy
