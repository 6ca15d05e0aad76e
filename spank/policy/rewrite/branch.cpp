#include "spank/policy/rewrite/branch.hpp"

#include <algorithm>
#include <utility>

#include "parser/conflicts/consistency.hpp"
#include "parser/conflicts/env_overrides.hpp"
#include "parser/model/release_differences.hpp"
#include "parser/read.hpp"
#include "parser/values/arithmetic.hpp"
#include "spank/policy/evaluate/firing.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/templates.hpp"
#include "spank/policy/messages/problems.hpp"
#include "spank/policy/rewrite/first_fit.hpp"
#include "spank/policy/rewrite/variables.hpp"

namespace spolicy {
namespace {

// An edit, with its value worked out for one job.
struct FilledEdit {
  const Edit* edit;
  std::optional<std::string> operand;
};

// What a rule would do, worked out on a copy of the component.
struct Draft {
  Component component;
  std::vector<FilledEdit> filled;  // Also those that changed nothing.
  std::vector<AppliedEdit> edits;
  std::optional<Problem> impossible;
};

// What an edit sets. With no value, the option is left alone. With a value that has no text, the
// option is set as a flag.
using Operand = MaybeKnown<std::optional<std::optional<std::string>>>;

Operand bare_operand() { return {std::make_optional(std::optional<std::string>())}; }

Operand operand_from_lua(Job& job, const Edit& edit, const LuaExpression& expression) {
  const auto [value, unknown] = job.evaluation.run_lua(job, expression);
  if (unknown != nullptr || !value || value == Value(false) || value == Value(std::string())) {
    return {std::nullopt, unknown};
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
  } else if (!std::holds_alternative<std::monostate>(edit.value)) {
    const auto* choice = std::get_if<FirstFit>(&edit.value);
    const auto filled = choice != nullptr ? first_that_fits(job, edit, *choice)
                                          : fill_value(job, std::get<Template>(edit.value));
    operand = filled.value ? Operand{filled.value} : Operand{std::nullopt, filled.unknown};
  }
  if (!operand.value || edit.verb == Edit::Verb::unset) return operand;
  const Release release = job.evaluation.submission.release;
  if (auto error = operand_error(edit.verb, edit.option, *operand.value, release)) {
    // The loader has checked the values that are the same for every job.
    return {std::nullopt,
            job.evaluation.fault(
                {.where = edit.where, .message = *std::move(error), .blame = Blame::job})};
  }
  return operand;
}

bool has_effect_on(const Job& job, const Component& component, const Edit& edit) {
  const Submission& submission = job.evaluation.submission;
  const auto& makes_edit = job.evaluation.options.makes_edit;
  if (makes_edit && !makes_edit(edit)) return false;
  if (variable_named(edit.option)) return true;
  const Option* option = find_option(edit.option);
  return (option == nullptr || exists_in(*option, submission.command, submission.release)) &&
         !changes_nothing(component, edit.verb, edit.option);
}

// If a job names no partition, an added one goes beside the default and does not replace it.
const UnknownCause* spell_out_default_partition(Job& job, const Rule& rule, Draft& draft) {
  const auto fact = find_fact(job.evaluation.policy, "partition");
  if (!fact || !draft.component.text("partition").value_or("").empty()) return nullptr;
  const auto [name, unknown] = job.compute(*fact);
  if (name && unknown == nullptr)
    apply_change(draft.component, {"partition", Change::set, to_text(*name)}, rule.name);
  return unknown;
}

// Slurm 24.11 gives such a job no more CPUs than its GPUs bring, and so finds no node for it. 22.05
// runs it.
bool has_too_few_cpus_for_tasks(const Component& component, Release release) {
  if (!by_release::cpus_per_gpu_bounds_tasks(release) || component.find("gpus") == nullptr)
    return false;
  const Amounts asked = amounts_of(component, release);
  if (!asked.cpus_per_gpu || !asked.tasks || asked.overcommit) return false;
  const Request request{asked, Command::sbatch, release, RangeEnd::least};
  return *asked.tasks > saturating_product(*asked.cpus_per_gpu, gpus(request));
}

// A default is left out if Slurm would refuse the result, as 22.05 refuses "--nodes=1" with
// "--nodelist=a[1-3]", or would ignore one of the job's own options because of it.
bool default_would_harm(const Job& job, const Component& component, const Edit& edit,
                        const std::vector<OptionChange>& changes) {
  const Submission& submission = job.evaluation.submission;
  Component changed{component.options};
  for (const OptionChange& change : changes) apply_change(changed, change, {});
  const auto becomes = [&](const auto& is_refused) {
    return is_refused(changed, submission.release) && !is_refused(component, submission.release);
  };
  return find_new_conflict(submission, component, changed) ||
         overrides_another_option(changed, edit.option, submission.release) ||
         becomes(steps_are_refused) || becomes(has_too_few_cpus_for_tasks);
}

void make_changes(const Rule& rule, const FilledEdit& filled,
                  const std::vector<OptionChange>& changes, Draft& draft) {
  for (const OptionChange& change : changes) {
    apply_change(draft.component, change, rule.name);
    draft.edits.push_back({&rule, filled.edit->verb, filled.operand, change});
  }
}

void make_edit(Job& job, const Rule& rule, const FilledEdit& filled, Draft& draft) {
  const auto& [edit, operand] = filled;
  const EditResult result = changes_for(draft.component, edit->verb, edit->option, operand,
                                        job.evaluation.submission.release);
  if (std::holds_alternative<Inexpressible>(result)) {
    draft.impossible = describe_inexpressible(job, operand.value_or(""));
    return;
  }
  const auto& changes = std::get<std::vector<OptionChange>>(result);
  if (edit->verb == Edit::Verb::set_default &&
      default_would_harm(job, draft.component, *edit, changes)) {
    return;
  }
  make_changes(rule, filled, changes, draft);
}

const UnknownCause* draft_edit(Job& job, const Rule& rule, const FilledEdit& filled, Draft& draft) {
  if (filled.edit->verb == Edit::Verb::add && filled.edit->option == "partition") {
    if (const auto* missing = spell_out_default_partition(job, rule, draft)) return missing;
  }
  draft.filled.push_back(filled);
  if (variable_named(filled.edit->option)) {
    const auto [changes, unknown] = changes_to_variables(job, *filled.edit, filled.operand);
    make_changes(rule, filled, changes, draft);
    return unknown;
  }
  make_edit(job, rule, filled, draft);
  return nullptr;
}

// Whether the rule would change anything.
MaybeBool draft_rule(const Job& before, const Rule& rule, Draft& draft) {
  const auto acts = [&](const Edit& edit) { return has_effect_on(before, before.current, edit); };
  if (std::none_of(rule.edits.begin(), rule.edits.end(), acts)) return {false};
  draft = {before.current};
  for (const Edit& edit : rule.edits) {
    Job job(before.evaluation, before.index, draft.component, before.variant);
    if (!has_effect_on(job, draft.component, edit)) continue;
    auto [operand, unknown] = operand_of(job, edit);
    if (operand) unknown = draft_edit(job, rule, {&edit, *operand}, draft);
    if (unknown != nullptr) return {false, unknown};
  }
  return {!draft.edits.empty() || draft.impossible.has_value()};
}

void add_findings(DecisionBuilder& builder, const Job& before, const Rule& rule,
                  const Draft& draft) {
  const bool audited = rule.level == Level::audit || before.evaluation.mode() == Mode::audit;
  Job job(before.evaluation, before.index, draft.component, before.variant);
  const std::string hint = rule.hint ? fill_message(job, *rule.hint) : "";
  if (const auto& problem = draft.impossible) {
    builder.add_finding({rule.name, audited ? Level::audit : Level::reject, job.index,
                         problem->message, problem->hint, problem->origin});
    return;
  }
  if (!rule.message && !audited && rule.level == Level::reject) return;
  std::vector<OptionChange> changes;
  changes.reserve(draft.edits.size());
  for (const AppliedEdit& edit : draft.edits) changes.push_back(edit.change);
  const GivenOption* typed =
      rule.level != Level::note ? before.given.find(changes.front().option) : nullptr;
  builder.add_finding({rule.name, rule.level == Level::reject ? Level::note : rule.level, job.index,
                       rule.message ? fill_message(job, *rule.message) : describe_changes(changes),
                       hint, typed != nullptr ? std::optional(typed->origin) : std::nullopt});
}

// The rule's draft for one end of the job's range of nodes.
struct DraftAtEnd {
  JobVariant variant;
  Draft draft;
  bool applies = false;
  bool fires = false;
};

DraftAtEnd draft_at(RangeEnd end, DecisionBuilder& builder, Evaluation& evaluation,
                    std::size_t index, const Rule& rule, const RewriteBranch& branch) {
  DraftAtEnd at{branch.variant};
  at.variant.end = end;
  Job job(evaluation, index, branch.component, at.variant);
  const Firing firing =
      evaluate_rule(builder, job, rule, [&] { return draft_rule(job, rule, at.draft); });
  at.fires = note_firing(builder, job, rule, firing);
  at.applies = at.fires || (is_true(firing.applies) && is_false(firing.triggered));
  return at;
}

// The result is that of two rules, one for each end, with a `when` on the number of nodes. So both
// caps hold and both additions are made. An option can be set to only one value, and gets that of
// the high end, since a job must suit its QOS or its partition at its largest.
DraftAtEnd merge_ends(Evaluation& evaluation, std::size_t index, const Rule& rule, DraftAtEnd high,
                      DraftAtEnd low) {
  if (!low.fires) return high;
  if (!high.applies || high.draft.filled.empty()) return low;
  Draft& draft = high.draft;
  for (const FilledEdit& filled : low.draft.filled) {
    const Edit::Verb verb = filled.edit->verb;
    const auto made = std::ranges::find(draft.filled, filled.edit, &FilledEdit::edit);
    const bool combines = verb == Edit::Verb::cap || verb == Edit::Verb::add;
    if (made != draft.filled.end() && (!combines || made->operand == filled.operand)) continue;
    Job job(evaluation, index, draft.component, low.variant);
    draft_edit(job, rule, filled, draft);
  }
  high.fires = !draft.edits.empty() || draft.impossible.has_value();
  return high;
}

}  // namespace

std::optional<Component> run_rewrite(DecisionBuilder& builder, Evaluation& evaluation,
                                     std::size_t index, const Rule& rule, RewriteBranch& branch) {
  DraftAtEnd result = draft_at(RangeEnd::least, builder, evaluation, index, rule, branch);
  if (has_node_range(branch.component)) {
    DraftAtEnd high = draft_at(RangeEnd::most, builder, evaluation, index, rule, branch);
    result = merge_ends(evaluation, index, rule, std::move(high), std::move(result));
  }
  if (!result.fires) return std::nullopt;
  Draft& draft = result.draft;
  add_findings(builder, Job(evaluation, index, branch.component, result.variant), rule, draft);
  if (draft.impossible) return std::nullopt;
  branch.edits.insert(branch.edits.end(), draft.edits.begin(), draft.edits.end());
  if (rule.level == Level::audit) return std::nullopt;
  return std::exchange(branch.component, std::move(draft.component));
}

}  // namespace spolicy
