// `spolicy explain`, and --site-check with --verbose.
#include <fmt/core.h>

#include <algorithm>

#include "spank/cluster/fit/wording.hpp"
#include "spank/policy/messages/messages.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

constexpr std::size_t longest_explained = 200;

std::string two_columns(std::string_view left, std::string_view right) {
  return fmt::format("  {:<31} {}\n", printable(shortened(left, longest_explained)),
                     printable(shortened(right, longest_explained)));
}

std::string option_as_typed(const std::string& name, const std::optional<std::string>& text) {
  return shown_target(name) + (text ? "=" + *text : "");
}

std::string explain_component(const Decision& decision, const Submission& submission,
                              std::size_t index) {
  const std::string which =
      submission.components.size() > 1 ? fmt::format(" of component {}", index) : "";
  std::string text = fmt::format("Options{}:\n", which);
  for (const GivenOption& given : submission.components[index].options) {
    text += two_columns(option_as_typed(given.name, given.text), to_text(given.origin, submission));
  }
  if (submission.components[index].options.empty()) text += "  none\n";
  std::string rewrites;
  for (const Rewrite& rewrite : decision.rewrites) {
    if (rewrite.component != index) continue;
    const std::string_view verb = rewrite.change == Change::unset ? "dropped" : "set";
    rewrites += two_columns(
        option_as_typed(rewrite.option, rewrite.value),
        fmt::format("{}{} by {}", rewrite.applied ? "" : "would be ", verb, rewrite.rule));
  }
  if (!rewrites.empty()) text += fmt::format("Rewrites{}:\n{}", which, rewrites);
  if (index >= decision.facts.size()) return text;
  text += fmt::format("Facts{}:\n", which);
  for (const auto& [name, value] : decision.facts[index]) {
    text +=
        two_columns(name, value == Value(Mebibytes::everything()) ? "unlimited" : to_text(value));
  }
  return text;
}

std::string_view describe_outcome(const Rule& rule, Outcome outcome) {
  const bool rewrite = rule.kind == Rule::Kind::rewrite;
  const bool exemption = rule.kind == Rule::Kind::exemption;
  switch (outcome) {
    case Outcome::not_run:
      return exemption ? "not needed" : "not run";
    case Outcome::not_applicable:
      return "does not apply";
    case Outcome::exempted:
      return "exempted";
    case Outcome::passed:
      return rewrite ? "changes nothing" : "passes";
    case Outcome::unjudged:
      return "cannot be judged here";
    case Outcome::left_to_controller:
      return "cannot be judged here, and is left to the controller";
    case Outcome::fired:
      if (exemption) return "exempts the job";
      if (rewrite) return "changes the job";
      return rule.level == Level::note ? "gives a note" : "fails";
    case Outcome::faulted:
      break;
  }
  return "has a fault";
}

}  // namespace

std::string describe_verdict(const Decision& decision, OnError on_error) {
  if (refuses(decision, on_error)) return "reject";
  if (const auto left = std::ranges::count(decision.outcomes, Outcome::left_to_controller)) {
    return fmt::format("undecided. The controller may refuse the job: {} cannot be judged here.",
                       count_of(left, "rule"));
  }
  const auto unjudged = std::ranges::count(decision.outcomes, Outcome::unjudged);
  return unjudged == 0
             ? "accept"
             : fmt::format("accept, but {} cannot be judged here.", count_of(unjudged, "rule"));
}

std::string list_details(const Decision& decision, const Submission& submission,
                         const Policy& policy, Exemptions shown) {
  std::string text;
  for (std::size_t index = 0; index < submission.components.size(); ++index) {
    text += explain_component(decision, submission, index);
  }
  if (!decision.outcomes.empty()) text += "Rules:\n";
  for (std::size_t index = 0; index < decision.outcomes.size(); ++index) {
    const Rule& rule = policy.rules.at(index);
    const bool is_for_others =
        rule.kind == Rule::Kind::exemption && decision.outcomes[index] != Outcome::fired;
    if (is_for_others && shown == Exemptions::of_job) continue;
    text += two_columns(rule.name, describe_outcome(rule, decision.outcomes[index]));
  }
  return text;
}

std::string explain_decision(const Decision& decision, const Submission& submission,
                             const Policy& policy, const Presentation& presentation) {
  std::string text = list_details(decision, submission, policy, Exemptions::all);
  std::string messages = render_decision(decision, submission, policy, presentation);
  for (const Finding& finding : decision.findings) {
    if (finding.level != Level::audit) continue;
    messages += fmt::format("only recorded: {} [{}]\n", printable(finding.message), finding.rule);
  }
  if (!messages.empty()) text += "\n" + messages;
  return text + fmt::format("\nVerdict: {}\n", describe_verdict(decision, presentation.on_error));
}

}  // namespace spolicy
