#include "spank/policy/rewrite/first_fit.hpp"

#include <fmt/core.h>

#include "parser/values/text.hpp"
#include "spank/policy/evaluate/check.hpp"
#include "spank/policy/facts/cluster_facts.hpp"
#include "spank/policy/facts/templates.hpp"
#include "spank/policy/rewrite/edit.hpp"
#include "spank/policy/rewrite/rewrite.hpp"

namespace spolicy {
namespace {

// One `first_fit` runs inside each trial of another, so their lists multiply.
constexpr std::size_t most_first_fit_trials = 1000;

// Runs the rewrites again from the start, since later ones may depend on the name.
MaybeBool job_fits(const Job& job, const Edit& edit, const std::string& name) {
  Evaluation& evaluation = job.evaluation;
  if (++evaluation.first_fit_trials > most_first_fit_trials) {
    return {false, evaluation.fault({.where = edit.where,
                                     .message = fmt::format("first_fit takes more than {} trials",
                                                            most_first_fit_trials),
                                     .blame = Blame::job})};
  }
  const auto earlier = evaluation.first_fits;
  evaluation.first_fits[{job.index, &edit}] = name;
  DecisionBuilder trial(evaluation);
  rewrite_component(trial, evaluation, job.index);
  evaluation.first_fits = earlier;

  Component& result = trial.decision.components[job.index];
  for (const Rewrite& rewrite : trial.decision.rewrites) {
    const bool is_only_recorded =
        !rewrite.applied && rewrite.option == edit.option && rewrite.value == name;
    if (is_only_recorded) apply_change(result, {edit.option, Change::set, name}, rewrite.rule);
  }
  const auto& findings = trial.decision.findings;
  if (std::ranges::find(findings, Level::reject, &Finding::level) != findings.end() ||
      any_check_refuses(trial, evaluation, job.index)) {
    return {false};
  }
  const JobVariant whole_job;
  Job placed(evaluation, job.index, result, whole_job);
  const auto [value, unknown] = surely_runs(placed);
  return {is_there(value), unknown};
}

}  // namespace

MaybeKnown<std::optional<std::string>> first_that_fits(Job& job, const Edit& edit,
                                                       const FirstFit& choice) {
  Evaluation& evaluation = job.evaluation;
  const std::pair key(job.index, &edit);
  if (const auto chosen = evaluation.first_fits.find(key); chosen != evaluation.first_fits.end()) {
    return {chosen->second};
  }
  // So the trials wait until the rule is known to apply.
  if (const UnknownCause* unknown = evaluation.ask(Question::can_run, {}).unknown)
    return {{}, unknown};
  for (const Template& text : choice.names) {
    const auto [filled, unknown] = fill_value(job, text);
    if (unknown != nullptr) return {{}, unknown};
    const std::string names = filled.value_or("");
    for (const std::string_view each : split(names, ',')) {
      const std::string name(each);
      const MaybeBool fits = evaluation.apart_from_rule([&] { return job_fits(job, edit, name); });
      if (fits.unknown != nullptr) return {{}, fits.unknown};
      if (fits.value) return {evaluation.first_fits[key] = name};
    }
  }
  return {evaluation.first_fits[key] = std::nullopt};
}

}  // namespace spolicy
