#include "spank/policy/messages/unjudged.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/messages/phrases.hpp"

namespace spolicy {
namespace {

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
