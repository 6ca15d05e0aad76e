#include "spank/policy/decide.hpp"

#include <utility>
#include "spank/policy/evaluate/check.hpp"
#include "spank/policy/evaluate/update.hpp"
#include "spank/policy/facts/list_facts.hpp"
#include "spank/policy/lua/sandbox.hpp"
#include "spank/policy/rewrite/rewrite.hpp"

namespace spolicy {
namespace {

// A job that is past a size limit, such as on its number of partitions, aborts only this stage.
template <class Stage>
void run_stage(DecisionBuilder& builder, const Stage& stage) {
  try {
    stage();
  } catch (const RuleFault& fault) {
    builder.add_fault({}, fault.diagnostic);
  }
}

// In audit mode the rules run as if enforced, so that the record shows what enforcing would do.
void undo_for_audit(Decision& decision, const Submission& submission) {
  for (Finding& finding : decision.findings) finding.level = Level::audit;
  for (Rewrite& rewrite : decision.rewrites) rewrite.applied = false;
  decision.components = submission.components;
}

void mark_rules_left_to_controller(Decision& decision, const Evaluation& evaluation) {
  const auto& controller_judges = evaluation.options.controller_judges;
  if (!controller_judges || evaluation.mode() != Mode::enforce) return;
  for (std::size_t index = 0; index < decision.outcomes.size(); ++index) {
    const Rule& rule = evaluation.policy.rules[index];
    Outcome& outcome = decision.outcomes[index];
    if (outcome == Outcome::unjudged && rule.level == Level::reject && controller_judges(rule)) {
      outcome = Outcome::left_to_controller;
    }
  }
}

template <class RunRules>
Decision decide_by(Evaluation& evaluation, const RunRules& run_rules) {
  DecisionBuilder builder(evaluation.policy, evaluation.submission);
  if (evaluation.mode() != Mode::off) run_rules(builder);
  Decision decision = std::move(builder).finish();
  if (evaluation.mode() == Mode::off) decision.faults.clear();
  if (evaluation.mode() == Mode::audit) undo_for_audit(decision, evaluation.submission);
  if (evaluation.options.report != FactReport::none) {
    decision.member_of = std::move(evaluation.member_of);
    mark_rules_left_to_controller(decision, evaluation);
    for (std::size_t index = 0; index < decision.components.size(); ++index) {
      list_facts(evaluation, index, decision);
    }
  }
  return decision;
}

}  // namespace

Decision decide(const Policy& policy, const Submission& submission, Site& site,
                const DecideOptions& options) {
  LuaSandbox lua(policy);
  Evaluation evaluation(policy, submission, site, options, lua);
  return decide_by(evaluation, [&](DecisionBuilder& builder) {
    for (std::size_t index = 0; index < submission.components.size(); ++index) {
      run_stage(builder, [&] { rewrite_component(builder, evaluation, index); });
    }
    if (options.only_rewrites) return;
    run_stage(builder, [&] { run_checks(builder, evaluation, every_check); });
  });
}

Decision decide_update(const Policy& policy, const Submission& before, const Submission& after,
                       Site& site, const DecideOptions& options) {
  LuaSandbox lua(policy);
  Evaluation evaluation(policy, after, site, options, lua);
  evaluation.command = update_command;
  return decide_by(evaluation, [&](DecisionBuilder& builder) {
    for (std::size_t index = 0; index < after.components.size(); ++index) {
      run_stage(builder,
                [&] { evaluation.changed[index] = changed_facts(evaluation, before, index); });
    }
    const auto affected = [&](Job& job, const Rule& check) {
      return update_affects(builder, lua, before, job, check);
    };
    run_stage(builder, [&] { run_checks(builder, evaluation, affected); });
  });
}

}  // namespace spolicy
