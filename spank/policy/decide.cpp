#include "spank/policy/decide.hpp"

#include <algorithm>
#include <map>

#include "spank/policy/evaluate/check.hpp"
#include "spank/policy/evaluate/update.hpp"
#include "spank/policy/facts/list_facts.hpp"
#include "spank/policy/rewrite/rewrite.hpp"

namespace spolicy {
namespace {

// A job that is past a limit loses the stage that meets it, and no other.
template <class Stage>
void run_stage(DecisionBuilder& builder, const Stage& stage) {
  try {
    stage();
  } catch (const RuleFault& fault) {
    builder.add_fault({}, fault.diagnostic);
  }
}

void run_checks(DecisionBuilder& builder, Evaluation& evaluation) {
  const std::vector<Rule> of_options = checks_of_site_options(evaluation.policy);
  std::vector<const Rule*> checks;
  checks.reserve(of_options.size() + evaluation.policy.rules.size());
  for (const auto* rules : {&of_options, &evaluation.policy.rules}) {
    for (const Rule& rule : *rules) {
      if (rule.kind != Rule::Kind::check) continue;
      if (evaluation.gate.runs && !evaluation.gate.runs(rule)) continue;
      run_lints(builder, evaluation, rule);
      checks.push_back(&rule);
    }
  }
  const std::vector<Component>& components = builder.decision.components;
  for (std::size_t index = 0; index < components.size(); ++index) {
    for (const JobVariant& choice : choices_at_each_end(components[index])) {
      Job job(evaluation, index, components[index], choice);
      for (const Rule* rule : checks) run_check(builder, job, *rule);
    }
  }
}

void sort_into_file_order(std::vector<Finding>& findings, const Policy& policy) {
  if (findings.size() < 2) return;
  // A site option's finding has no place, and so comes first.
  std::map<std::string_view, std::size_t> place;
  for (const Rule& rule : policy.rules) place.emplace(rule.name, place.size() + 1);
  const auto place_of = [&place](const Finding& finding) {
    const auto found = place.find(finding.rule);
    return found == place.end() ? 0 : found->second;
  };
  std::stable_sort(findings.begin(), findings.end(), [&](const Finding& one, const Finding& other) {
    return place_of(one) < place_of(other);
  });
}

// The rules have run as if enforced, so that the record shows what enforcing them would do.
void take_back_for_audit(Decision& decision, const Submission& submission) {
  for (Finding& finding : decision.findings) finding.level = Level::audit;
  for (Rewrite& rewrite : decision.rewrites) rewrite.applied = false;
  decision.components = submission.components;
}

void run_rules(DecisionBuilder& builder, Evaluation& evaluation) {
  for (std::size_t index = 0; index < evaluation.submission.components.size(); ++index) {
    if (evaluation.gate.before != nullptr) {
      run_stage(builder,
                [&] { evaluation.changed.emplace_back() = changed_facts(evaluation, index); });
    } else {
      run_stage(builder, [&] { rewrite_component(builder, evaluation, index); });
    }
  }
  run_stage(builder, [&] { run_checks(builder, evaluation); });
  sort_into_file_order(builder.decision.findings, evaluation.policy);
}

}  // namespace

Decision decide(const Policy& policy, const Submission& submission, Site& site,
                const DecideOptions& gate) {
  Evaluation evaluation(policy, submission, site, gate);
  DecisionBuilder builder(policy);
  Decision& decision = builder.decision;
  decision.components = submission.components;
  if (evaluation.mode() == Mode::off) {
    decision.faults.clear();
  } else {
    run_rules(builder, evaluation);
  }
  if (evaluation.mode() == Mode::audit) take_back_for_audit(decision, submission);
  if (gate.report != FactReport::none) {
    for (std::size_t index = 0; index < decision.components.size(); ++index) {
      decision.facts.push_back(list_facts(evaluation, index, decision.components[index]));
    }
  }
  return std::move(decision);
}

bool refuses(const Decision& decision, OnError on_error) {
  return (on_error == OnError::reject && !decision.faults.empty()) ||
         std::any_of(decision.findings.begin(), decision.findings.end(),
                     [](const Finding& finding) { return finding.level == Level::reject; });
}

}  // namespace spolicy
