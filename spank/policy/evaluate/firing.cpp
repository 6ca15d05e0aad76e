#include "spank/policy/evaluate/firing.hpp"

#include <utility>

namespace spolicy {
namespace {

MaybeBool exemption_holds(DecisionBuilder& builder, Job& job, const Rule& exemption) {
  Evaluation& evaluation = job.evaluation;
  if (!evaluation.runs(exemption)) return {false, evaluation.not_visible()};
  if (exemption.broken) {
    builder.note_outcome(exemption, Outcome::faulted);
    return {false, evaluation.fault({})};
  }
  MaybeBool result = applies(job, exemption);
  if (result.unknown == nullptr) {
    builder.note_outcome(exemption, result.value ? Outcome::fired : Outcome::not_applicable);
  } else if (result.unknown->is_fault()) {
    Diagnostic fault = result.unknown->fault;
    fault.rule = exemption.name;
    if (!fault.where.file) fault.where = exemption.where;
    if (builder.counts_against_job(fault)) {
      builder.add_fault(exemption, std::move(fault));
      return {false};
    }
    result.unknown = evaluation.fault(std::move(fault));
  } else if (result.unknown->kind == UnknownCause::Kind::not_visible &&
             evaluation.options.report != FactReport::none) {
    builder.note_outcome(exemption, Outcome::unjudged);
  }
  return result;
}

}  // namespace

MaybeBool is_exempt(DecisionBuilder& builder, Job& job, const Rule& rule) {
  const Policy& policy = job.evaluation.policy;
  return true_of_any(policy.exemptions, [&](std::size_t index) {
    const Rule& exemption = policy.rules[index];
    return lifts(exemption, rule) ? exemption_holds(builder, job, exemption) : MaybeBool{false};
  });
}

bool note_firing(DecisionBuilder& builder, Job& job, const Rule& rule, const Firing& firing) {
  const auto& [applies, triggered, fires] = firing;
  if (is_false(fires)) {
    const Outcome held = is_false(triggered) ? Outcome::passed : Outcome::exempted;
    builder.note_outcome(rule, is_false(applies) ? Outcome::not_applicable : held);
    return false;
  }
  const UnknownCause* doubt = triggered.unknown;
  if (doubt == nullptr && fires.unknown != nullptr) {
    builder.check_time();
    if (fires.unknown->is_fault()) {
      builder.add_fault(rule, fires.unknown->fault);
    } else if (!rule.must_hold || !job.evaluation.options.in_controller()) {
      doubt = fires.unknown;
    }
  }
  if (doubt != nullptr) {
    builder.note_unknown(job, rule, *doubt);
    return false;
  }
  builder.note_outcome(rule, Outcome::fired);
  return true;
}

}  // namespace spolicy
