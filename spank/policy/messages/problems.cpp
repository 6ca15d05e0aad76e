#include "spank/policy/messages/problems.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/cluster/fit/can_run.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/messages/choices.hpp"
#include "spank/policy/messages/hints.hpp"
#include "spank/policy/messages/phrases.hpp"
#include "spank/policy/messages/private_parts.hpp"

namespace spolicy {
namespace {

std::optional<Origin> origin_of_option(const Component& component, std::string_view option) {
  const GivenOption* given = component.find(option);
  return given != nullptr ? std::optional(given->origin) : std::nullopt;
}

std::optional<Origin> origin_of_fact(const Job& job, const Fact& fact) {
  const auto sources = options_given_for(job, fact);
  return sources.empty() ? std::nullopt : std::optional(sources.front()->origin);
}

std::optional<Origin> origin_in_clauses(const Job& job, std::span<const Clause> clauses) {
  for (const Clause& clause : clauses) {
    for (const Entry& entry : clause.entries) {
      if (auto origin = origin_of_fact(job, entry.fact)) return origin;
    }
  }
  return std::nullopt;
}

// "--time is 3-00:00:00", followed by "by default" if the user never gave it.
std::string state_value(const Job& job, const Fact& fact, const Value& value) {
  const bool by_default = fact.site() == nullptr && !options_behind(fact).empty() &&
                          options_given_for(job, fact).empty();
  return fmt::format("{} is {}{}", subject_of(fact), shown_value(value),
                     by_default && is_there(value) ? " by default" : "");
}

Problem describe_absence(Job& job, const Entry& entry, std::optional<Origin> origin) {
  const auto explain = entry.fact.details().why_missing;
  if (explain == nullptr) {
    std::string message = describe_missing(entry.fact);
    if (entry.matcher.has_choices() && entry.fact.details().when_missing.empty()) {
      message += ", and must be " + describe_choices_for(job, entry, {});
    }
    return {std::move(message), fix_by_adding(job, entry), std::move(origin)};
  }
  Cause cause = explain(job).value_or(Cause{describe_missing(entry.fact)});
  return {std::move(cause.message), std::move(cause.hint), std::move(cause.origin)};
}

Problem describe_unwanted(Job& job, const Fact& fact, const std::optional<Value>& value) {
  Problem problem{describe_present(fact), fix_by_removing(job, fact), origin_of_fact(job, fact)};
  if (fact.details().fixed_by_gpu_type) problem.hint = fix_untyped_gpus(job, fact);
  const bool is_counted = fact.type == Type::count && fact.kind == Fact::Kind::row;
  if (value && is_counted && fact.details().when_present.empty()) {
    problem.message = state_value(job, fact, *value) + ", and must be 0";
  }
  return problem;
}

std::string describe_change(const OptionChange& change) {
  if (change.change == Change::unset) return "dropped";
  return change.value ? "set to " + shown_value(*change.value) : "set";
}

constexpr const char* tell_administrators = "Tell the cluster's administrators.";

// What `phrase` makes of the first few facts that the rule reads, each once.
List phrases_for_facts(const Rule& rule, const auto& phrase) {
  constexpr std::size_t most_shown = 3;
  List phrases;
  for (const Fact* fact : facts_read_with_edits(rule)) {
    if (fact->site() != nullptr || phrases.size() == most_shown) continue;
    const std::optional<std::string> text = phrase(*fact);
    if (text && std::ranges::count(phrases, *text) == 0) phrases.push_back(*text);
  }
  return phrases;
}

}  // namespace

Problem describe_mismatch(Job& job, const Entry& entry, const Mismatch& mismatch) {
  const Fact& fact = entry.fact;
  if (mismatch.kind == Mismatch::Kind::present) return describe_unwanted(job, fact, mismatch.value);
  if (mismatch.kind == Mismatch::Kind::not_a_member) {
    return {fmt::format("{} must be {}", subject_of(fact), describe_choices_for(job, entry, {}))};
  }
  if (mismatch.kind == Mismatch::Kind::absent || !mismatch.value) {
    return describe_absence(job, entry, origin_of_fact(job, fact));
  }
  Problem problem{state_value(job, fact, *mismatch.value), {}, origin_of_fact(job, fact)};
  if (!mismatch.bound) {
    problem.message +=
        ", and must be " + describe_choices_for(job, entry, to_text(*mismatch.value));
    problem.hint = fix_by_choosing(job, entry);
    return problem;
  }
  const bool above = mismatch.kind == Mismatch::Kind::above;
  if (above ? entry.matcher.max_excluded : entry.matcher.min_excluded) {
    problem.message += fmt::format(", and must be {} than {}", above ? "less" : "more",
                                   shown_value(*mismatch.bound));
    problem.hint = fix_by_changing(job, fact);
    return problem;
  }
  problem.message += above ? ", above the limit of " : ", below the minimum of ";
  problem.message += shown_value(*mismatch.bound);
  problem.hint = fix_by_bound(job, fact, *mismatch.bound, above);
  return problem;
}

Problem describe_forbidden(Job& job, const Entry& entry, const std::optional<Value>& value) {
  if (entry.matcher.present == true) return describe_unwanted(job, entry.fact, value);
  if (entry.matcher.present || !value) {
    return describe_absence(job, entry, std::nullopt);
  }
  std::string message(entry.fact.details().when_forbidden);
  if (message.empty()) message = state_value(job, entry.fact, *value) + ", which is not allowed";
  return {message, fix_by_changing(job, entry.fact), origin_of_fact(job, entry.fact)};
}

Problem describe_alternatives(Job& job, std::span<const Clause> alternatives) {
  std::vector<Clause> shown;
  for (const Clause& clause : alternatives) shown.push_back(without_private_parts(clause));
  Problem problem{
      "one of these must hold: " + describe(shown), {}, origin_in_clauses(job, alternatives)};
  const auto& first = alternatives.front().entries;
  if (first.size() == 1 && first.front().matcher.present != false && !problem.origin) {
    problem.hint = fix_by_adding(job, first.front());
  }
  return problem;
}

Problem describe_lua(const Job& job, const LuaExpression& expression, bool required) {
  // The source of a condition on the user may hold other users' names.
  const std::string condition = std::ranges::any_of(expression.facts, names_users)
                                    ? describe(expression)
                                    : fmt::format("the condition ({})", trim(expression.source));
  Problem problem{fmt::format("the job {} meet {}", required ? "must" : "must not", condition)};
  for (const Fact* fact : facts_to_blame(expression)) {
    if (!problem.origin) problem.origin = origin_of_fact(job, *fact);
  }
  return problem;
}

std::optional<Origin> origin_of_condition(const Job& job, const Rule& rule) {
  return origin_in_clauses(job, rule.when);
}

std::string describe_changes(std::span<const OptionChange> changes) {
  constexpr std::size_t most_shown = 20;
  List parts;
  for (const auto& change : changes.first(std::min(changes.size(), most_shown))) {
    parts.push_back(fmt::format("{} is {}", shown_target(change.option), describe_change(change)));
  }
  if (changes.size() > most_shown)
    parts.push_back(fmt::format("and {} more", changes.size() - most_shown));
  return join(parts, ", ");
}

Problem describe_inexpressible(const Job& job, std::string_view addition) {
  const auto theirs = std::string(job.current.text("constraint").value_or(""));
  return {fmt::format("this job needs the constraint {}, and Slurm has no way to join that to {}",
                      shown_value(std::string(addition)), shown_value(theirs)),
          fmt::format("Simplify --constraint, or write {} into each of its parts.", addition),
          origin_of_option(job.current, "constraint")};
}

Problem describe_conflict(const OptionChange& change, std::string_view reason) {
  return {fmt::format("for this job --{} is {}, and then {}", change.option,
                      describe_change(change), reason),
          fmt::format("Ask for the job in a way that goes with this --{}.", change.option)};
}

Problem describe_clash(const Component& typed, const OptionChange& one, const OptionChange& other) {
  const auto lists_several = [&typed](std::string_view option) {
    return split(typed.text(option).value_or(""), ',').size() > 1;
  };
  const bool by_qos = lists_several("qos") && !lists_several("partition");
  const std::string_view what = by_qos ? "QOS" : "partition";
  return {fmt::format("{} would be {} for one {} and {} for another", shown_target(one.option),
                      describe_change(one), what, describe_change(other)),
          fmt::format("Choose one {}.", what),
          origin_of_option(typed, by_qos ? "qos" : "partition")};
}

Problem describe_fault(const Diagnostic& fault) {
  if (fault.blame == Blame::job)
    return {"this job cannot be checked: " + fault.message, fault.hint};
  return {"this rule must hold, and cannot be applied: " +
              (fault.message.empty() ? "the policy has an error"
                                     : to_text({.where = fault.where, .message = fault.message})),
          tell_administrators};
}

Problem describe_fault(Job& job, const Rule& rule, const Diagnostic& fault) {
  Problem problem = describe_fault(fault);
  if (fault.blame != Blame::job) return problem;
  const List values = phrases_for_facts(rule, [&job](const Fact& fact) {
    const bool is_users = !fact.is_secret() && !options_behind(fact).empty();
    const auto [value, unknown] = is_users ? job.compute(fact) : MaybeValue{};
    if (unknown != nullptr || !value) return std::optional<std::string>();
    return std::optional(fmt::format("{} is {}", subject_of(fact), shown_value(*value)));
  });
  if (!values.empty()) problem.message += fmt::format(" ({})", each_of(values));
  problem.hint = "Check the job's options. If they are right, tell the cluster's administrators.";
  return problem;
}

Problem describe_doubt(Job& job, const Rule& rule) {
  const List unknown = phrases_for_facts(rule, [&job](const Fact& fact) {
    const UnknownCause* cause = job.compute(fact).unknown;
    const bool is_hidden = cause != nullptr && cause->kind == UnknownCause::Kind::not_visible;
    return is_hidden ? std::optional(fact.name) : std::nullopt;
  });
  return {fmt::format(
              "this rule must hold, and the controller cannot learn {}",
              unknown.empty() ? "whether it holds for this job" : "this job's " + each_of(unknown)),
          "Check the job's partition. If it is right, tell the cluster's administrators."};
}

}  // namespace spolicy
