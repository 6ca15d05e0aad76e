#include "spank/policy/evaluate/decision_builder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "spank/policy/evaluate/match.hpp"

namespace spolicy {

DecisionBuilder::DecisionBuilder(const Policy& policy) : policy_(policy) {
  decision.faults = policy.errors;
  decision.outcomes.resize(policy.rules.size(), Outcome::not_run);
  for (const Rule& rule : policy.rules) {
    if (rule.kind == Rule::Kind::exemption) exemptions_.push_back(&rule);
  }
}

void DecisionBuilder::reach(const Rule& rule, Outcome outcome) {
  if (const auto index = index_of(policy_, rule)) {
    decision.outcomes[*index] = std::max(decision.outcomes[*index], outcome);
  }
}

void DecisionBuilder::give_up(const Rule& rule, const Gap& gap) {
  const bool faulted = gap.kind == Gap::Kind::fault;
  reach(rule, faulted ? Outcome::faulted : Outcome::unjudged);
  if (faulted) add_fault(rule, gap.fault);
}

void DecisionBuilder::add_fault(const Rule& rule, Diagnostic fault) {
  // A broken exemption has no message here: its error is among the policy's own.
  if (fault.message.empty()) return;
  if (fault.rule.empty()) fault.rule = rule.name;
  if (!fault.where.file) fault.where = rule.where;
  if (seen_.insert(to_text(fault)).second) decision.faults.push_back(std::move(fault));
}

void DecisionBuilder::add_finding(Finding finding) {
  const auto key = fmt::format("{}\n{}\n{}\n{}", finding.rule, finding.component, finding.message,
                               finding.origin ? finding.origin->line : 0);
  if (seen_.insert(key).second) decision.findings.push_back(std::move(finding));
}

MaybeBool DecisionBuilder::is_exempt(Job& job, const Rule& rule) {
  return true_of_any(exemptions_, [&](const Rule* exemption) -> MaybeBool {
    if (!lifts(*exemption, rule)) return {false};
    const auto& runs = job.evaluation.gate.runs;
    if (runs && !runs(*exemption)) return {false, gap_of(Gap::Kind::unknown)};
    if (exemption->broken) {
      reach(*exemption, Outcome::faulted);
      return {false, gap_of(Diagnostic{})};
    }
    MaybeBool lifted = applies(job, *exemption);
    if (!lifted.gap) {
      reach(*exemption, lifted.value ? Outcome::fired : Outcome::not_applicable);
    } else if (lifted.gap->kind == Gap::Kind::fault) {
      Diagnostic fault = lifted.gap->fault;
      fault.rule = exemption->name;
      if (!fault.where.file) fault.where = exemption->where;
      lifted.gap = gap_of(std::move(fault));
    }
    return lifted;
  });
}

}  // namespace spolicy
