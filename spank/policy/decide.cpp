#include "spank/policy/decide.hpp"

#include <algorithm>
#include <map>

#include "spank/policy/check.hpp"
#include "spank/policy/job_facts.hpp"
#include "spank/policy/rewrite.hpp"
#include "spank/policy/update.hpp"

namespace spolicy {
namespace {

// A job that is past a limit loses the stage that meets it, and no other.
template <class Stage>
void run_stage(Docket& docket, const Stage& stage) {
  try {
    stage();
  } catch (const RuleFault& fault) {
    docket.add_fault({}, fault.diagnostic);
  }
}

void run_checks(Docket& docket, Inquiry& inquiry) {
  const std::vector<Rule> of_options = checks_of_site_options(inquiry.policy);
  std::vector<const Rule*> checks;
  checks.reserve(of_options.size() + inquiry.policy.rules.size());
  for (const auto* rules : {&of_options, &inquiry.policy.rules}) {
    for (const Rule& rule : *rules) {
      if (rule.kind != Rule::Kind::check) continue;
      if (inquiry.gate.runs && !inquiry.gate.runs(rule)) continue;
      run_lints(docket, inquiry, rule);
      checks.push_back(&rule);
    }
  }
  const std::vector<Component>& components = docket.decision.components;
  for (std::size_t index = 0; index < components.size(); ++index) {
    for (const Choice& choice : choices_at_each_end(components[index])) {
      Job job(inquiry, index, components[index], choice);
      for (const Rule* rule : checks) run_check(docket, job, *rule);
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

void run_rules(Docket& docket, Inquiry& inquiry) {
  for (std::size_t index = 0; index < inquiry.submission.components.size(); ++index) {
    if (inquiry.gate.before != nullptr) {
      run_stage(docket, [&] { inquiry.changed.emplace_back() = changed_facts(inquiry, index); });
    } else {
      run_stage(docket, [&] { rewrite_component(docket, inquiry, index); });
    }
  }
  run_stage(docket, [&] { run_checks(docket, inquiry); });
  sort_into_file_order(docket.decision.findings, inquiry.policy);
}

}  // namespace

Decision decide(const Policy& policy, const Submission& submission, Site& site, const Gate& gate) {
  Inquiry inquiry(policy, submission, site, gate);
  Docket docket(policy);
  Decision& decision = docket.decision;
  decision.components = submission.components;
  if (inquiry.mode() == Mode::off) {
    decision.faults.clear();
  } else {
    run_rules(docket, inquiry);
  }
  if (inquiry.mode() == Mode::audit) take_back_for_audit(decision, submission);
  if (gate.report != FactReport::none) {
    for (std::size_t index = 0; index < decision.components.size(); ++index) {
      decision.facts.push_back(list_facts(inquiry, index, decision.components[index]));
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
