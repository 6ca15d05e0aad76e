#include "spank/policy/evaluate/match.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "parser/values/hostlist.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/lua/sandbox.hpp"
#include "spank/policy/model/regex.hpp"

namespace spolicy {
namespace {

// A Mismatch without copies of the values, since most are only ever tested for.
struct Breach {
  Mismatch::Kind kind;
  const Value* bound = nullptr;
  std::size_t element = 0;
};
using MaybeBreach = Known<std::optional<Breach>>;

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

MaybeBool is_a_choice(Job& job, const Entry& entry, const Value& value, Use use) {
  const Matcher& matcher = entry.matcher;
  const auto equals = [&](const Value& choice) { return equals_choice(entry.fact, value, choice); };
  if (std::any_of(matcher.values.begin(), matcher.values.end(), equals)) return {true};
  if (matcher.has_patterns() &&
      matches_pattern(entry.fact, matcher, value, job.evaluation.gate.longest_regex_text)) {
    return {true};
  }
  return true_of_any(matcher.facts, [&](const Fact& fact) -> MaybeBool {
    const MaybeValue& other = job.read(fact);
    if (other.gap || !other.value) return {use != Use::condition, other.gap};
    const auto choices = elements_of(fact, *other.value);
    return {std::any_of(choices.begin(), choices.end(), equals)};
  });
}

MaybeBreach breach_of_bound(Job& job, const Matcher& matcher, Mismatch::Kind kind,
                            const Value& value, Use use) {
  const bool lower = kind == Mismatch::Kind::below;
  const Bound& bound = lower ? *matcher.min : *matcher.max;
  const Value* limit = std::get_if<Value>(&bound);
  if (limit == nullptr) {
    const MaybeValue& other = job.read(std::get<Fact>(bound));
    if (other.gap || (!other.value && use != Use::condition)) return {std::nullopt, other.gap};
    if (!other.value) return {Breach{kind}};
    limit = &*other.value;
  }
  const bool excluded = lower ? matcher.min_excluded : matcher.max_excluded;
  if (value == *limit ? !excluded : (value > *limit) == lower) return {};
  return {Breach{kind, limit}};
}

MaybeBreach breach_by_element(Job& job, const Entry& entry, const Value& value, Use use) {
  const Matcher& matcher = entry.matcher;
  MaybeBreach found;
  if (matcher.min) found = breach_of_bound(job, matcher, Mismatch::Kind::below, value, use);
  if (matcher.max && !found.value && !found.gap) {
    found = breach_of_bound(job, matcher, Mismatch::Kind::above, value, use);
  }
  if (found.value || found.gap || !matcher.has_choices()) return found;
  const MaybeBool chosen = is_a_choice(job, entry, value, use);
  if (!is_false(chosen)) return {std::nullopt, chosen.gap};
  return {Breach{Mismatch::Kind::no_choice}};
}

MaybeBreach breach_by_value(Job& job, const Entry& entry, const Value& value, Use use) {
  if (!std::holds_alternative<List>(value) && !is_comma_list(entry.fact)) {
    return breach_by_element(job, entry, value, use);
  }
  MaybeBreach first;
  const std::vector<Value> elements = elements_of(entry.fact, value);
  for (std::size_t at = 0; at < elements.size(); ++at) {
    MaybeBreach found = breach_by_element(job, entry, elements[at], use);
    if (found.value) found.value->element = at;
    // One bad element decides a limit, and one good element anything else.
    if (found.gap || found.value.has_value() == (use == Use::limit)) return found;
    if (!first.value) first = std::move(found);
  }
  if (use == Use::limit || first.value) return first;
  return {Breach{Mismatch::Kind::absent}};
}

MaybeBreach breach_of(Job& job, const Entry& entry, Use use) {
  const auto& [value, gap] = job.read(entry.fact);
  if (gap || (!value && use == Use::limit)) return {std::nullopt, gap};
  if (const auto wanted = entry.matcher.present) {
    if (is_there(value) == *wanted) return {};
    return {Breach{*wanted ? Mismatch::Kind::absent : Mismatch::Kind::present}};
  }
  if (!value) return {Breach{Mismatch::Kind::absent}};
  try {
    return breach_by_value(job, entry, *value, use);
  } catch (const RuleFault& fault) {
    return {std::nullopt, gap_of(fault.diagnostic)};
  }
}

}  // namespace

bool equals_choice(const Fact& fact, const Value& value, const Value& choice) {
  const auto* text = std::get_if<std::string>(&value);
  const auto* wanted = std::get_if<std::string>(&choice);
  if (text == nullptr || wanted == nullptr) return value == choice;
  if (fact.row != nullptr && fact.row->question() == Question::host)
    return contains_host(*wanted, *text);
  return text->size() == wanted->size() &&
         (*text == *wanted || (equal_ignoring_case(*text, *wanted) && ignores_case(fact)));
}

bool matches_pattern(const Fact& fact, const Matcher& matcher, const Value& value,
                     std::size_t longest_regex_text) {
  const auto* held = std::get_if<std::string>(&value);
  if (held == nullptr) return matches_pattern(fact, matcher, to_text(value), longest_regex_text);
  const std::string& text = *held;
  const bool caseless = ignores_case(fact);
  for (const auto& glob : matcher.globs) {
    if (fnmatch(glob.c_str(), text.c_str(), caseless ? FNM_CASEFOLD : 0) == 0) return true;
  }
  for (const auto& regex : matcher.regexes) {
    if (regex->matches(text, longest_regex_text)) return true;
  }
  return matcher.file && matcher.file->has_line(text, caseless);
}

Known<std::optional<Mismatch>> mismatch(Job& job, const Entry& entry, Use use) {
  auto [breach, gap] = breach_of(job, entry, use);
  if (!breach) return {std::nullopt, std::move(gap)};
  Mismatch found{breach->kind, job.read(entry.fact).value};
  if (found.kind != Mismatch::Kind::absent && found.kind != Mismatch::Kind::present) {
    found.value = elements_of(entry.fact, found.value.value()).at(breach->element);
  }
  if (breach->bound != nullptr) found.bound = *breach->bound;
  return {std::move(found)};
}

MaybeBool holds(Job& job, const Entry& entry, Use use) {
  auto found = breach_of(job, entry, use);
  return {!found.value, std::move(found.gap)};
}

MaybeBool holds(Job& job, const LuaExpression& expression) {
  auto [value, gap] = run_lua(job, expression);
  const bool* flag = value ? std::get_if<bool>(&*value) : nullptr;
  return {value && (flag == nullptr || *flag), std::move(gap)};
}

MaybeBool holds(Job& job, const Clause& clause, Use use) {
  MaybeBool entries =
      true_of_all(clause.entries, [&](const Entry& entry) { return holds(job, entry, use); });
  if (is_false(entries) || !clause.lua) return entries;
  return both(std::move(entries), holds(job, *clause.lua));
}

MaybeBool holds_any(Job& job, const std::vector<Clause>& clauses, Use use) {
  return true_of_any(clauses, [&](const Clause& clause) { return holds(job, clause, use); });
}

MaybeBool applies(Job& job, const Rule& rule) {
  MaybeBool when = rule.when.empty() ? MaybeBool{true} : holds_any(job, rule.when, Use::condition);
  if (is_false(when)) return when;
  return both(std::move(when), negated(holds_any(job, rule.unless, Use::condition)));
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
