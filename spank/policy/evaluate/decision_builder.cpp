#include "spank/policy/evaluate/decision_builder.hpp"
#include "spank/policy/messages/problems.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace spolicy {

DecisionBuilder::DecisionBuilder(const Evaluation& evaluation)
    : decision{.faults = evaluation.policy.errors,
               .components = evaluation.submission.components,
               .outcomes = std::vector(evaluation.policy.rules.size(), Outcome::not_run)},
      evaluation_(evaluation) {}

bool DecisionBuilder::is_refused_for(const Rule& rule, const Diagnostic& fault) const {
  return rule.must_hold || (rule.level == Level::reject && counts_against_job(fault));
}

void DecisionBuilder::note_unknown(Job& job, const Rule& rule, const UnknownCause& cause) {
  check_time();  // Every fact is unknown once the time is used up.
  const auto refuse = [&](Problem problem) {
    add_finding(
        {rule.name, Level::reject, job.index, std::move(problem.message), std::move(problem.hint)});
  };
  note_outcome(rule, cause.is_fault() ? Outcome::faulted : Outcome::unjudged);
  if (cause.is_fault()) {
    add_fault(rule, cause.fault);
    if (is_refused_for(rule, cause.fault)) refuse(describe_fault(job, rule, cause.fault));
  } else if (rule.must_hold && evaluation_.options.in_controller()) {
    refuse(describe_doubt(job, rule));
  }
}

void DecisionBuilder::add_fault(const Rule& rule, Diagnostic fault) {
  // An exemption that failed to load has no message here: its error is among the policy's own.
  if (fault.message.empty()) return;
  if (fault.rule.empty()) fault.rule = rule.name;
  if (!fault.where.file) fault.where = rule.where;
  if (!faults_seen_.insert(to_text(fault)).second) return;
  const bool is_harmless = rule.kind != Rule::Kind::rewrite &&
                           (rule.level != Level::reject || counts_against_job(fault));
  if (is_harmless) ++decision.faults_outside_on_error;
  decision.faults.push_back(std::move(fault));
}

void DecisionBuilder::check_time() const {
  const DecideOptions& options = evaluation_.options;
  TimeBudget* time = options.in_controller() ? options.request_time : options.candidate_time;
  if (time == nullptr || !time->is_spent()) return;
  throw RuleFault(
      {.message = fmt::format("the job takes more than {} ms to judge", time->limit().count()),
       .hint = "List fewer partitions, QOS or hosts, and use shorter values.",
       .blame = Blame::job});
}

void DecisionBuilder::run_stage(const std::function<bool(const Rule&)>& is_in_stage,
                                const std::function<void()>& run) try {
  run();
} catch (const RuleFault& stopped) {
  const Rule* first = nullptr;
  for (const auto* rules : {&evaluation_.policy.rules, &evaluation_.policy.site_option_checks}) {
    for (const Rule& rule : *rules) {
      if (!is_in_stage(rule) || !evaluation_.runs(rule)) continue;
      if (first == nullptr) first = &rule;
      if (!is_refused_for(rule, stopped.diagnostic)) continue;
      add_fault(rule, stopped.diagnostic);
      Problem problem = describe_fault(stopped.diagnostic);
      return add_finding(
          {rule.name, Level::reject, 0, std::move(problem.message), std::move(problem.hint)});
    }
  }
  if (first != nullptr) add_fault(*first, stopped.diagnostic);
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
    const Rule* rule = find_rule(evaluation_.policy, finding.rule);
    return rule != nullptr ? rule->index : std::nullopt;
  });
  return std::move(decision);
}

}  // namespace spolicy
