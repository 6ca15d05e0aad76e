#include "spank/policy/evaluate/decision_builder.hpp"

#include <algorithm>
#include <utility>

namespace spolicy {

DecisionBuilder::DecisionBuilder(const Policy& policy, const Submission& submission)
    : decision{.faults = policy.errors,
               .components = submission.components,
               .outcomes = std::vector(policy.rules.size(), Outcome::not_run)},
      policy_(policy) {}

void DecisionBuilder::note_unknown(const Rule& rule, const UnknownCause& cause) {
  note_outcome(rule, cause.is_fault() ? Outcome::faulted : Outcome::unjudged);
  if (cause.is_fault()) add_fault(rule, cause.fault);
}

void DecisionBuilder::add_fault(const Rule& rule, Diagnostic fault) {
  // An exemption that failed to load has no message here: its error is among the policy's own.
  if (fault.message.empty()) return;
  if (fault.rule.empty()) fault.rule = rule.name;
  if (!fault.where.file) fault.where = rule.where;
  if (faults_seen_.insert(to_text(fault)).second) decision.faults.push_back(std::move(fault));
}

void DecisionBuilder::add_finding(Finding finding) {
  const std::size_t line = finding.origin ? finding.origin->line : 0;
  const auto [seen, is_new] = findings_seen_.try_emplace(
      {finding.rule, finding.component, finding.message, line}, decision.findings.size());
  if (is_new) return decision.findings.push_back(std::move(finding));
  std::vector<FailedEntry>& kept = decision.findings[seen->second].failed;
  for (FailedEntry& failed : finding.failed) {
    const auto is_same = [&failed](const FailedEntry& other) {
      return other.entry == failed.entry && other.lua == failed.lua;
    };
    if (std::ranges::none_of(kept, is_same)) kept.push_back(std::move(failed));
  }
}

Decision DecisionBuilder::finish() && {
  if (decision.findings.size() < 2) return std::move(decision);
  // The check of a site option has no index, and so comes first.
  std::ranges::stable_sort(decision.findings, {}, [this](const Finding& finding) {
    const Rule* rule = find_rule(policy_, finding.rule);
    return rule != nullptr ? rule->index : std::nullopt;
  });
  return std::move(decision);
}

}  // namespace spolicy
