#include "spank/policy/rewrite/rewrite.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "parser/read.hpp"
#include "spank/policy/messages/problems.hpp"
#include "spank/policy/rewrite/branch.hpp"

namespace spolicy {
namespace {

// Each lane holds a copy of the component, so they are bounded more tightly than choices.
constexpr std::size_t most_lanes = 256;

void check_lane_count(std::size_t count) {
  if (count <= most_lanes) return;
  throw RuleFault(
      {.message = fmt::format("the job lists more than {} pairs of partition and QOS to rewrite",
                              most_lanes)});
}

bool moves_job(const AppliedEdit& step) {
  return step.rule->level != Level::audit &&
         (step.change.option == "partition" || step.change.option == "qos");
}

// After a rewrite of the partition or QOS, a lane goes on with each name that is new to it.
std::vector<JobVariant> choices_after_move(const RewriteBranch& lane,
                                           const std::vector<JobVariant>& earlier) {
  const auto is_in = [](const std::vector<JobVariant>& choices, auto member,
                        const JobVariant& choice) {
    return std::any_of(choices.begin(), choices.end(),
                       [&](const JobVariant& other) { return other.*member == choice.*member; });
  };
  const std::vector<JobVariant> now = choices_of(lane.component);
  std::vector<JobVariant> kept;
  for (const JobVariant& choice : now) {
    const auto continues = [&](auto member) {
      return choice.*member == lane.choice.*member || !is_in(earlier, member, choice) ||
             !is_in(now, member, lane.choice);
    };
    if (continues(&JobVariant::partition) && continues(&JobVariant::qos)) kept.push_back(choice);
  }
  return kept;
}

bool may_move_job(const Rule& rule) {
  return std::any_of(rule.edits.begin(), rule.edits.end(), [](const Edit& edit) {
    return edit.option == "partition" || edit.option == "qos";
  });
}

void run_in_lanes(DecisionBuilder& builder, Evaluation& evaluation, std::size_t index,
                  const Rule& rule, std::vector<RewriteBranch>& lanes) {
  for (std::size_t at = 0, count = lanes.size(); at < count; ++at) {
    const auto earlier =
        may_move_job(rule) ? choices_of(lanes[at].component) : std::vector<JobVariant>{};
    const auto done = static_cast<std::ptrdiff_t>(lanes[at].steps.size());
    run_rewrite(builder, evaluation, index, rule, lanes[at]);
    if (std::none_of(lanes[at].steps.begin() + done, lanes[at].steps.end(), moves_job)) continue;
    const auto choices = choices_after_move(lanes[at], earlier);
    check_lane_count(lanes.size() + choices.size() - 1);
    for (const JobVariant& choice : choices) {
      if (&choice != &choices.front())
        lanes.push_back({choice, lanes[at].component, lanes[at].steps});
    }
    lanes[at].choice = choices.front();
  }
}

// The steps of all lanes, in the order of their rules, each once.
std::vector<AppliedEdit> steps_in_order(const std::vector<RewriteBranch>& lanes) {
  std::vector<AppliedEdit> steps;
  for (const RewriteBranch& lane : lanes)
    steps.insert(steps.end(), lane.steps.begin(), lane.steps.end());
  std::stable_sort(
      steps.begin(), steps.end(),
      [](const AppliedEdit& one, const AppliedEdit& other) { return one.rule < other.rule; });
  std::vector<AppliedEdit> distinct;
  for (AppliedEdit& step : steps) {
    const auto same = [&step](const AppliedEdit& kept) {
      return kept.rule != step.rule || kept.change == step.change;
    };
    const auto last = std::find_if(distinct.rbegin(), distinct.rend(), same);
    if (last == distinct.rend() || last->rule != step.rule) distinct.push_back(std::move(step));
  }
  return distinct;
}

// Where two lanes leave one option with different values. Additions do not clash: all are made.
std::optional<std::pair<const AppliedEdit*, const AppliedEdit*>> find_clash(
    const std::vector<RewriteBranch>& lanes) {
  struct Result {
    const AppliedEdit* last = nullptr;
    bool only_added = true;
  };
  std::map<std::string_view, Result> agreed;
  for (const RewriteBranch& lane : lanes) {
    std::map<std::string_view, Result> results;
    for (const AppliedEdit& step : lane.steps) {
      if (step.rule->level == Level::audit) continue;
      Result& result = results[step.change.option];
      result = {&step, result.only_added && step.verb == Edit::Verb::add};
    }
    for (const auto& [option, result] : results) {
      const Result& other = agreed.emplace(option, result).first->second;
      if (other.last->change != result.last->change && !(other.only_added && result.only_added)) {
        return std::pair(other.last, result.last);
      }
    }
  }
  return std::nullopt;
}

// An addition from one lane goes on top of those from the others.
void redo_addition(AppliedEdit& step, const Component& merged) {
  if (step.verb != Edit::Verb::add || merged.find(step.change.option) == nullptr) return;
  const EditResult result = changes_for(merged, step.verb, step.change.option, step.operand);
  const auto* changes = std::get_if<std::vector<OptionChange>>(&result);
  if (changes == nullptr) return;
  step.change.value =
      changes->empty() ? merged.find(step.change.option)->text : changes->back().value;
}

void merge_lanes(DecisionBuilder& builder, std::size_t index,
                 const std::vector<RewriteBranch>& lanes) {
  Component& merged = builder.decision.components[index];
  if (const auto clash = find_clash(lanes)) {
    const auto [one, other] = *clash;
    const Problem problem = word_clash(merged, one->change, other->change);
    builder.add_finding({std::max(one->rule, other->rule)->name, Level::reject, index,
                         problem.message, problem.hint, problem.origin});
  }
  for (AppliedEdit& step : steps_in_order(lanes)) {
    const bool applied = step.rule->level != Level::audit;
    if (applied && lanes.size() > 1) redo_addition(step, merged);
    if (applied) apply_change(merged, step.change, step.rule->name);
    builder.decision.rewrites.push_back({step.rule->name, index, step.change.option,
                                         step.change.change, step.change.value, applied});
  }
}

// Slurm's own message would blame the user for an option that the user never typed.
void refuse_new_conflict(DecisionBuilder& builder, const Submission& submission,
                         std::size_t index) {
  const Component& typed = submission.components[index];
  const auto conflict = find_new_conflict(submission, typed, builder.decision.components[index]);
  if (!conflict) return;
  Component replayed = typed;
  for (const Rewrite& rewrite : builder.decision.rewrites) {
    if (rewrite.component != index || !rewrite.applied) continue;
    const OptionChange change{rewrite.option, rewrite.change, rewrite.value};
    apply_change(replayed, change, rewrite.rule);
    if (find_new_conflict(submission, typed, replayed) != conflict) continue;
    const Problem problem = word_conflict(change, *conflict);
    return builder.add_finding({rewrite.rule, Level::reject, index, problem.message, problem.hint});
  }
}

}  // namespace

void rewrite_component(DecisionBuilder& builder, Evaluation& evaluation, std::size_t index) {
  std::vector<RewriteBranch> lanes;
  for (const Rule& rule : evaluation.policy.rules) {
    if (rule.kind != Rule::Kind::rewrite) continue;
    if (evaluation.gate.runs && !evaluation.gate.runs(rule)) continue;
    if (lanes.empty()) {
      const Component& typed = evaluation.submission.components[index];
      const auto choices = choices_of(typed);
      check_lane_count(choices.size());
      for (const JobVariant& choice : choices) lanes.push_back({choice, typed});
    }
    run_in_lanes(builder, evaluation, index, rule, lanes);
  }
  merge_lanes(builder, index, lanes);
  if (!builder.decision.rewrites.empty())
    refuse_new_conflict(builder, evaluation.submission, index);
}

}  // namespace spolicy
