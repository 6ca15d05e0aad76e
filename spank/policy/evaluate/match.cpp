#include "spank/policy/evaluate/match.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "parser/values/hostlist.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/evaluate/groups.hpp"
#include "spank/policy/model/regex.hpp"

namespace spolicy {
namespace {

// A Mismatch that points to its values, since most are tested for and never shown.
struct MismatchRef {
  Mismatch::Kind kind;
  const Value* bound = nullptr;
  std::size_t element = 0;
};
using MaybeMismatch = MaybeKnown<std::optional<MismatchRef>>;

// The elements of a list or of an option such as "-p a,b". Any other value is its only element.
std::vector<Value> elements_of(const Fact& fact, Value value) {
  if (fact.traits.comma_list) value = parse_value(Type::list, to_text(value)).value_or(value);
  if (const auto* list = std::get_if<List>(&value)) return {list->begin(), list->end()};
  std::vector<Value> alone;
  alone.push_back(std::move(value));
  return alone;
}

bool equals_choice(const Fact& fact, const Value& value, const Value& choice) {
  const auto* text = std::get_if<std::string>(&value);
  const auto* wanted = std::get_if<std::string>(&choice);
  if (text == nullptr || wanted == nullptr) return value == choice;
  switch (fact.traits.comparison) {
    case Comparison::host_list:
      return contains_host(*wanted, *text);
    case Comparison::ignore_case:
      return equal_ignoring_case(*text, *wanted);
    case Comparison::gres_type:
      return gres_type_id(*text) == gres_type_id(*wanted);
    case Comparison::exact:
      break;
  }
  return *text == *wanted;
}

// Throws RuleFault for a bad regular expression, or a list file that cannot be read.
bool matches_pattern(const Job& job, const Entry& entry, const std::string& text) {
  const Matcher& matcher = entry.matcher;
  const bool ignore_case = entry.fact.ignores_case();
  PolicyCache& cache = job.evaluation.cache();
  for (const auto& glob : matcher.globs) {
    if (fnmatch(glob.c_str(), text.c_str(), ignore_case ? FNM_CASEFOLD : 0) == 0) return true;
  }
  for (const auto& regex : matcher.regexes) {
    if (cache.compiled(*regex).matches(text, job.evaluation.lua_time().limit())) return true;
  }
  return matcher.file && cache.list(*matcher.file).has_line(text, ignore_case);
}

MaybeBool is_a_choice(Job& job, const Entry& entry, const Value& value, MatchMode mode) {
  const Matcher& matcher = entry.matcher;
  const auto equals = [&](const Value& choice) { return equals_choice(entry.fact, value, choice); };
  if (std::ranges::any_of(matcher.values, equals)) return {true};
  if (matcher.has_patterns()) {
    const auto* text = std::get_if<std::string>(&value);
    if (text != nullptr ? matches_pattern(job, entry, *text)
                        : matches_pattern(job, entry, to_text(value))) {
      return {true};
    }
  }
  return true_of_any(matcher.facts, [&](const Fact& fact) -> MaybeBool {
    if (fact.is_groups() && entry.fact.traits.comparison != Comparison::host_list) {
      const auto [named, unknown] = groups_among(job, fact, to_text(value));
      if (unknown != nullptr || !named) return {mode != MatchMode::condition, unknown};
      const bool found = std::ranges::any_of(std::get<List>(*named), equals);
      // Only the whole list can show a group whose name is in another case.
      if (found || !entry.fact.ignores_case()) return {found};
    }
    const auto& [other, unknown] = job.read(fact);
    if (unknown != nullptr || !other) return {mode != MatchMode::condition, unknown};
    return {std::ranges::any_of(elements_of(fact, *other), equals)};
  });
}

MaybeMismatch test_bound(Job& job, const Matcher& matcher, Mismatch::Kind kind, const Value& value,
                         MatchMode mode) {
  const bool lower = kind == Mismatch::Kind::below;
  const Bound& bound = lower ? *matcher.min : *matcher.max;
  const Value* limit = std::get_if<Value>(&bound);
  if (limit == nullptr) {
    const auto& [other, unknown] = job.read(std::get<Fact>(bound));
    if (unknown != nullptr || (!other && mode != MatchMode::condition)) return {{}, unknown};
    if (!other) return {MismatchRef{kind}};
    limit = &*other;
  }
  const bool excluded = lower ? matcher.min_excluded : matcher.max_excluded;
  if (value == *limit ? !excluded : (value > *limit) == lower) return {};
  return {MismatchRef{kind, limit}};
}

MaybeMismatch test_element(Job& job, const Entry& entry, const Value& value, MatchMode mode) {
  const Matcher& matcher = entry.matcher;
  MaybeMismatch found;
  const auto matches_so_far = [&found] { return !found.value && found.unknown == nullptr; };
  if (matcher.min) found = test_bound(job, matcher, Mismatch::Kind::below, value, mode);
  if (matcher.max && matches_so_far()) {
    found = test_bound(job, matcher, Mismatch::Kind::above, value, mode);
  }
  if (!matches_so_far() || !matcher.has_choices()) return found;
  const MaybeBool chosen = is_a_choice(job, entry, value, mode);
  if (!is_false(chosen)) return {std::nullopt, chosen.unknown};
  return {MismatchRef{Mismatch::Kind::no_choice}};
}

// `limit` needs every element to match, and the other tables need only one.
template <class Elements>
MaybeMismatch test_elements(Job& job, const Entry& entry, const Elements& elements,
                            MatchMode mode) {
  MaybeMismatch first;
  for (std::size_t at = 0; at < elements.size(); ++at) {
    MaybeMismatch found = test_element(job, entry, elements[at], mode);
    if (found.value) found.value->element = at;
    const bool decides = found.value.has_value() == (mode == MatchMode::limit);
    if (found.unknown != nullptr || decides) return found;
    if (!first.value) first = found;
  }
  if (mode == MatchMode::limit || first.value) return first;
  return {MismatchRef{Mismatch::Kind::absent}};
}

// Nothing unless the entry is on `groups`, and needs only those that it names.
std::optional<MaybeValue> named_groups(Job& job, const Entry& entry, MatchMode mode) {
  if (!entry.fact.is_groups() || mode == MatchMode::limit) return std::nullopt;
  return groups_for(job, entry);
}

MaybeMismatch test_groups(Job& job, const Entry& entry, const MaybeValue& groups, MatchMode mode) {
  if (groups.unknown != nullptr) return {std::nullopt, groups.unknown};
  if (!groups.value) return {MismatchRef{Mismatch::Kind::absent}};
  // A name that no group has stands for those left out, which an absent "{fact}" may match.
  List names = std::get<List>(*groups.value);
  names.emplace_back(1, '\0');
  const MaybeBool found = true_of_any(
      names, [&](const std::string& name) { return is_a_choice(job, entry, name, mode); });
  if (!is_false(found)) return {std::nullopt, found.unknown};
  return {MismatchRef{Mismatch::Kind::not_a_member}};
}

MaybeMismatch test_value(Job& job, const Entry& entry, const std::optional<Value>& value,
                         MatchMode mode) {
  if (!value && mode == MatchMode::limit) return {};
  if (const auto wanted = entry.matcher.present) {
    if (is_there(value) == *wanted) return {};
    return {MismatchRef{*wanted ? Mismatch::Kind::absent : Mismatch::Kind::present}};
  }
  if (!value) return {MismatchRef{Mismatch::Kind::absent}};
  if (const auto* list = std::get_if<List>(&*value)) return test_elements(job, entry, *list, mode);
  if (!entry.fact.traits.comma_list) return test_element(job, entry, *value, mode);
  return test_elements(job, entry, elements_of(entry.fact, *value), mode);
}

// A job of 8 tasks is within a limit of 16 nodes, whatever their size. For a job that is outside a
// limit, the message needs the real value.
std::optional<MaybeMismatch> test_both_ends(Job& job, const Entry& entry, MatchMode mode) {
  const auto ends = entry.matcher.has_choices() ? std::nullopt : job.ends_of(entry.fact);
  if (!ends) return std::nullopt;
  const MaybeMismatch first = test_value(job, entry, ends->front(), mode);
  const MaybeMismatch last = test_value(job, entry, ends->back(), mode);
  if (first.unknown != nullptr) return first;
  if (last.unknown != nullptr) return last;
  const bool fail_alike = first.value && last.value && first.value->kind == last.value->kind;
  const bool agree = (!first.value && !last.value) || (fail_alike && mode == MatchMode::condition);
  return agree ? std::optional(first) : std::nullopt;
}

// Nothing unless the entry is on `changed`. It adds the facts that follow from others, where the
// entry names them.
std::optional<Value> changed_facts_for(Job& job, const Entry& entry) {
  if (entry.fact.details().allowed != AllowedValues::fact_names) return std::nullopt;
  const auto& usual = job.read(entry.fact).value;
  List names = usual ? std::get<List>(*usual) : List{};
  for (const std::string& name : job.evaluation.changed.at(job.index)) {
    if (std::ranges::count(entry.matcher.values, Value(name)) > 0) names.push_back(name);
  }
  return names.empty() ? std::nullopt : std::optional<Value>(std::move(names));
}

MaybeMismatch test_entry(Job& job, const Entry& entry, MatchMode mode) try {
  if (const auto groups = named_groups(job, entry, mode)) {
    return test_groups(job, entry, *groups, mode);
  }
  if (const auto changed = changed_facts_for(job, entry))
    return test_value(job, entry, changed, mode);
  const auto& [value, unknown] = job.read(entry.fact);
  if (unknown == nullptr) return test_value(job, entry, value, mode);
  const MaybeMismatch open{std::nullopt, unknown};
  return test_both_ends(job, entry, mode).value_or(open);
} catch (const RuleFault& fault) {
  return {std::nullopt, job.evaluation.fault(fault.diagnostic)};
}

}  // namespace

MaybeBool holds(Job& job, const Entry& entry, MatchMode mode) {
  const auto found = test_entry(job, entry, mode);
  return {!found.value, found.unknown};
}

MaybeBool holds(Job& job, const LuaExpression& expression) {
  const auto [value, unknown] = job.evaluation.run_lua(job, expression);
  return {value && value != Value(false), unknown};
}

MaybeBool holds(Job& job, const Clause& clause, MatchMode mode) {
  const MaybeBool entries =
      true_of_all(clause.entries, [&](const Entry& entry) { return holds(job, entry, mode); });
  if (is_false(entries) || !clause.lua) return entries;
  return both(entries, holds(job, *clause.lua));
}

MaybeBool holds_any(Job& job, const std::vector<Clause>& clauses, MatchMode mode) {
  return true_of_any(clauses, [&](const Clause& clause) { return holds(job, clause, mode); });
}

MaybeBool applies(Job& job, const Rule& rule) {
  const MaybeBool when =
      rule.when.empty() ? MaybeBool{true} : holds_any(job, rule.when, MatchMode::condition);
  if (is_false(when)) return when;
  return both(when, negated(holds_any(job, rule.unless, MatchMode::condition)));
}

MaybeKnown<std::optional<Mismatch>> mismatch(Job& job, const Entry& entry, MatchMode mode) {
  const auto [failed, unknown] = test_entry(job, entry, mode);
  if (!failed) return {std::nullopt, unknown};
  if (failed->kind == Mismatch::Kind::not_a_member) return {Mismatch{failed->kind}};
  Mismatch found{failed->kind, job.read(entry.fact).value};
  if (found.kind != Mismatch::Kind::absent && found.kind != Mismatch::Kind::present) {
    found.value = elements_of(entry.fact, found.value.value()).at(failed->element);
  }
  if (failed->bound != nullptr) found.bound = *failed->bound;
  return {std::move(found)};
}

std::optional<Value> matching_part(Job& job, const Entry& entry) {
  const auto groups = named_groups(job, entry, MatchMode::condition);
  auto value = groups ? groups->value : job.read(entry.fact).value;
  if (auto changed = changed_facts_for(job, entry)) value = std::move(changed);
  if (!value || !entry.matcher.has_choices()) return value;
  for (const Value& element : elements_of(entry.fact, *value)) {
    if (is_true(is_a_choice(job, entry, element, MatchMode::condition))) return element;
  }
  return value;
}

}  // namespace spolicy
