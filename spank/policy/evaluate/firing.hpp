// Whether a rule fires: it applies to the job, it has something to do, and no exemption lifts it.
#pragma once

#include "spank/policy/evaluate/decision_builder.hpp"
#include "spank/policy/evaluate/match.hpp"

namespace spolicy {

// Notes the outcome of each exemption that it tries.
MaybeBool is_exempt(DecisionBuilder& builder, Job& job, const Rule& rule);

struct Firing {
  MaybeBool applies;
  MaybeBool triggered;  // It applies, and the job breaks the check or the rewrite would change it.
  MaybeBool fires;      // It is triggered, and the job is not exempt.
};

inline bool is_unknown_for(MaybeBool result, UnknownCause::Kind kind) {
  return result.unknown != nullptr && result.unknown->kind == kind;
}

// `is_triggered` is called only if the rule may apply, and perhaps several times.
template <class IsTriggered>
Firing evaluate_rule(DecisionBuilder& builder, Job& job, const Rule& rule,
                     const IsTriggered& is_triggered) {
  Firing result;
  Evaluation& evaluation = job.evaluation;
  const auto attempt = [&] {
    result.applies = result.triggered = applies(job, rule);
    if (!is_false(result.applies)) result.triggered = both(result.applies, is_triggered());
    if (is_false(result.triggered)) return result.triggered;
    const MaybeBool fires = both(result.triggered, negated(is_exempt(builder, job, rule)));
    // Few users are exempt, so the request would follow the look-up, while it mostly spares it.
    const bool asks_first =
        is_unknown_for(result.triggered, UnknownCause::Kind::request_deferred) &&
        is_unknown_for(fires, UnknownCause::Kind::lookup_deferred);
    return asks_first ? result.triggered : fires;
  };
  builder.check_time();
  evaluation.start_rule(rule);
  result.fires = evaluation.resolve(attempt);
  // A rule that holds only with the user's default taken as absent is not known to hold.
  if (is_false(result.fires) && evaluation.stop_assuming() && !is_false(attempt())) {
    const MaybeBool unknown{false, evaluation.unknown_default()};
    return {unknown, unknown, unknown};
  }
  return result;
}

// Notes the rule's outcome, and says whether it goes ahead. It also does if only an exemption has a
// fault, and `firing.fires` is then unknown. In the controller, a rule that must hold does so
// unless the job is surely exempt.
bool note_firing(DecisionBuilder& builder, Job& job, const Rule& rule, const Firing& firing);

}  // namespace spolicy
