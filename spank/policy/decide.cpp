#include "spank/policy/decide.hpp"

#include <utility>
#include "spank/policy/evaluate/check.hpp"
#include "spank/policy/evaluate/update.hpp"
#include "spank/policy/facts/list_facts.hpp"
#include "spank/policy/lua/sandbox.hpp"
#include "spank/policy/messages/problems.hpp"
#include "spank/policy/rewrite/rewrite.hpp"
#include "spank/policy/rewrite/undone_rewrites.hpp"

namespace spolicy {
namespace {

bool is_rewrite(const Rule& rule) { return rule.kind == Rule::Kind::rewrite; }

void run_rewrites(DecisionBuilder& builder, Evaluation& evaluation) {
  for (std::size_t index = 0; index < evaluation.submission.components.size(); ++index) {
    builder.run_stage(is_rewrite, [&] { rewrite_component(builder, evaluation, index); });
  }
}

void refuse_for_broken_rules(DecisionBuilder& builder, const Evaluation& evaluation) {
  if (evaluation.submission.components.empty() || evaluation.options.only_rewrites) return;
  for (const Diagnostic& error : evaluation.policy.errors_in_rules_that_must_hold) {
    Problem problem = describe_fault(error);
    builder.add_finding(
        {error.rule, Level::reject, 0, std::move(problem.message), std::move(problem.hint)});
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
  DecisionBuilder builder(evaluation);
  if (evaluation.mode() != Mode::off) {
    refuse_for_broken_rules(builder, evaluation);
    run_rules(builder);
  }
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
    run_rewrites(builder, evaluation);
    if (!options.only_rewrites) run_checks(builder, evaluation, every_check);
  });
}

Decision check_rewritten(const Policy& policy, const Submission& typed, const Submission& rewritten,
                         Site& site, const DecideOptions& options) {
  LuaSandbox lua(policy);
  Evaluation evaluation(policy, typed, site, options, lua);
  return decide_by(evaluation, [&](DecisionBuilder& builder) {
    if (&typed != &rewritten) builder.decision.components = rewritten.components;
    run_checks(builder, evaluation, every_check);
  });
}

Decision decide_update(const Policy& policy, const Submission& before, const Submission& after,
                       Site& site, const DecideOptions& options) {
  LuaSandbox lua(policy);
  Evaluation evaluation(policy, after, site, options, lua);
  evaluation.command = update_command;
  DecideOptions binding = options;
  binding.only_rewrites = true;
  binding.makes_edit = [&](const Edit& edit) {
    return binds_updates(edit, changes_option(before, after, edit.option)) &&
           (!options.makes_edit || options.makes_edit(edit));
  };
  const auto rewritten = [&](const Submission& job) {
    Evaluation of_job(policy, job, site, binding, lua);
    of_job.command = update_command;
    of_job.changed = evaluation.changed;
    DecisionBuilder builder(of_job);
    run_rewrites(builder, of_job);
    return RewrittenState{job, std::move(builder).finish()};
  };
  return decide_by(evaluation, [&](DecisionBuilder& builder) {
    builder.run_stage([](const Rule& rule) { return rule.kind != Rule::Kind::exemption; },
                      [&] {
                        for (std::size_t index = 0; index < after.components.size(); ++index) {
                          evaluation.changed[index] = changed_facts(evaluation, before, index);
                        }
                        builder.check_time();
                      });
    run_checks(builder, evaluation, [&](Job& job, const Rule& check) {
      return update_affects(builder, lua, before, job, check);
    });
    if (policy.rewrites.empty()) return;
    refuse_undone_rewrites(builder, policy, rewritten(before), rewritten(after));
  });
}

}  // namespace spolicy
