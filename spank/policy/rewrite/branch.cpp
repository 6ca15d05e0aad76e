#include "spank/policy/rewrite/branch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/read.hpp"
#include "spank/policy/evaluate/match.hpp"
#include "spank/policy/facts/templates.hpp"
#include "spank/policy/lua/sandbox.hpp"
#include "spank/policy/messages/problems.hpp"

namespace spolicy {
namespace {

// What a rule would do, worked out on a copy of the component.
struct Draft {
  Component component;
  std::vector<AppliedEdit> steps;
  std::optional<Problem> impossible;
};

// No value: leave the option alone. A value without text: set it bare.
using Operand = Known<std::optional<std::optional<std::string>>>;

Operand bare_operand() { return {std::make_optional(std::optional<std::string>())}; }

Operand operand_from_lua(Job& job, const Edit& edit, const LuaExpression& expression) {
  const auto [value, gap] = run_lua(job, expression);
  if (gap || !value || value == Value(false) || value == Value(std::string())) {
    return {std::nullopt, gap};
  }
  if (value == Value(true)) return bare_operand();
  const Option* option = find_option(edit.option);
  if (value == Value(Minutes::everything()) && option != nullptr &&
      option->type == ValueType::memory) {
    return {to_text(Mebibytes::everything())};
  }
  return {to_text(*value)};
}

Operand operand_of(Job& job, const Edit& edit) {
  Operand operand = bare_operand();
  if (const auto* expression = std::get_if<LuaExpression>(&edit.value)) {
    operand = operand_from_lua(job, edit, *expression);
  } else if (const auto* text = std::get_if<Template>(&edit.value)) {
    const auto filled = fill_value(job, *text);
    operand = filled.value ? Operand{filled.value} : Operand{std::nullopt, filled.gap};
  }
  if (!operand.value || edit.verb == Edit::Verb::unset) return operand;
  const Release release = job.evaluation.submission.release;
  if (auto error = operand_error(edit.verb, edit.option, *operand.value, release)) {
    return {std::nullopt, gap_of(Diagnostic{edit.where, *std::move(error)})};
  }
  return operand;
}

bool has_effect_on(const Job& job, const Component& component, const Edit& edit) {
  const Submission& submission = job.evaluation.submission;
  const Option* option = find_option(edit.option);
  return (option == nullptr || exists_in(*option, submission.command, submission.release)) &&
         !is_moot(component, edit.verb, edit.option);
}

// Adding a partition to a job that names none adds it to the default, not in its place.
GapPtr spell_out_default_partition(Job& job, const Rule& rule, Draft& draft) {
  const auto fact = find_fact(job.evaluation.policy, "partition");
  if (!fact || !draft.component.text("partition").value_or("").empty()) return nullptr;
  const auto [name, gap] = job.read(*fact);
  if (name && !gap)
    apply_change(draft.component, {"partition", Change::set, to_text(*name)}, rule.name);
  return gap;
}

// As "--nodes=1" does with "--nodelist=a[1-3]" in Slurm 22.05.
bool would_conflict(const Job& job, const Component& component,
                    const std::vector<OptionChange>& changes) {
  Component changed{component.options};
  for (const OptionChange& change : changes) apply_change(changed, change, {});
  return find_new_conflict(job.evaluation.submission, component, changed).has_value();
}

GapPtr draft_edit(Job& job, const Rule& rule, const Edit& edit, Draft& draft) {
  if (!has_effect_on(job, draft.component, edit)) return nullptr;
  const auto [operand, gap] = operand_of(job, edit);
  if (!operand) return gap;
  if (edit.verb == Edit::Verb::add && edit.option == "partition") {
    if (auto missing = spell_out_default_partition(job, rule, draft)) return missing;
  }
  const EditResult result = changes_for(draft.component, edit.verb, edit.option, *operand);
  if (std::holds_alternative<Inexpressible>(result)) {
    draft.impossible = word_inexpressible(job, operand->value_or(""));
    return nullptr;
  }
  const auto& changes = std::get<std::vector<OptionChange>>(result);
  if (edit.verb == Edit::Verb::set_default && would_conflict(job, draft.component, changes))
    return nullptr;
  for (const OptionChange& change : changes) {
    apply_change(draft.component, change, rule.name);
    draft.steps.push_back({&rule, edit.verb, *operand, change});
  }
  return nullptr;
}

// Whether the rule would change anything.
MaybeBool draft_rule(const Job& before, const Rule& rule, Draft& draft) {
  const auto acts = [&](const Edit& edit) { return has_effect_on(before, before.current, edit); };
  if (std::none_of(rule.edits.begin(), rule.edits.end(), acts)) return {false};
  draft = {before.current};
  for (const Edit& edit : rule.edits) {
    Job job(before.evaluation, before.index, draft.component, before.choice);
    if (auto gap = draft_edit(job, rule, edit, draft)) return {false, std::move(gap)};
  }
  return {!draft.steps.empty() || draft.impossible.has_value()};
}

// Whether the rule goes ahead, as drafted.
bool judge_rewrite(DecisionBuilder& builder, Job& job, const Rule& rule, Draft& draft) {
  MaybeBool applied;
  MaybeBool wanted;
  const MaybeBool fires = job.evaluation.settle([&] {
    applied = applies(job, rule);
    wanted = is_false(applied) ? applied : both(applied, draft_rule(job, rule, draft));
    return is_false(wanted) ? wanted : both(wanted, negated(builder.is_exempt(job, rule)));
  });
  if (is_false(fires)) {
    const Outcome held = is_false(wanted) ? Outcome::passed : Outcome::exempted;
    builder.reach(rule, is_false(applied) ? Outcome::not_applicable : held);
    return false;
  }
  if (fires.gap && (wanted.gap || fires.gap->kind != Gap::Kind::fault)) {
    builder.give_up(rule, wanted.gap ? *wanted.gap : *fires.gap);
    return false;
  }
  // An exemption that is at fault loses only itself.
  if (fires.gap) builder.add_fault(rule, fires.gap->fault);
  builder.reach(rule, Outcome::fired);
  return true;
}

void announce(DecisionBuilder& builder, const Job& before, const Rule& rule, const Draft& draft) {
  const bool audited = rule.level == Level::audit || before.evaluation.mode() == Mode::audit;
  Job job(before.evaluation, before.index, draft.component, before.choice);
  const std::string hint = rule.hint ? fill_message(job, *rule.hint) : "";
  if (const auto& problem = draft.impossible) {
    builder.add_finding({rule.name, audited ? Level::audit : Level::reject, job.index,
                         problem->message, problem->hint, problem->origin});
    return;
  }
  if (!rule.message && !audited && rule.level != Level::warn) return;
  std::vector<OptionChange> changes;
  for (const AppliedEdit& step : draft.steps) changes.push_back(step.change);
  const GivenOption* theirs = before.given.find(changes.front().option);
  builder.add_finding({rule.name, rule.level == Level::reject ? Level::note : rule.level, job.index,
                       rule.message ? fill_message(job, *rule.message) : word_changes(changes),
                       hint, theirs != nullptr ? std::optional(theirs->origin) : std::nullopt});
}

}  // namespace

void run_rewrite(DecisionBuilder& builder, Evaluation& evaluation, std::size_t index,
                 const Rule& rule, RewriteBranch& lane) {
  for (const RangeEnd end : {RangeEnd::least, RangeEnd::most}) {
    if (end == RangeEnd::most && !has_node_range(lane.component)) return;
    lane.choice.end = end;
    Job job(evaluation, index, lane.component, lane.choice);
    Draft draft;
    if (!judge_rewrite(builder, job, rule, draft)) continue;
    announce(builder, job, rule, draft);
    if (draft.impossible) return;
    lane.steps.insert(lane.steps.end(), draft.steps.begin(), draft.steps.end());
    if (rule.level != Level::audit) lane.component = std::move(draft.component);
    return;
  }
}

}  // namespace spolicy
