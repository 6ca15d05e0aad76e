#include "spank/policy/rewrite/rewrite.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "parser/read.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/messages/problems.hpp"
#include "spank/policy/rewrite/branch.hpp"

namespace spolicy {
namespace {

// Each branch holds a copy of the component.
void check_branch_count(std::size_t count, const Component& component) {
  constexpr std::size_t most_branches = 4096;
  constexpr std::size_t most_mebibytes = 32;
  if (count == 1) return;
  std::size_t bytes = 0;
  for (const auto* options : {&component.options, &component.occurrences}) {
    for (const GivenOption& each : *options)
      bytes += sizeof each + (each.text ? each.text->size() : 0);
  }
  const std::size_t most =
      std::clamp<std::size_t>((most_mebibytes << 20) / (bytes + 1), 1, most_branches);
  if (count <= most) return;
  throw RuleFault(
      {.message = fmt::format("it lists {} pairs of partition and QOS, and with options of "
                              "this length the limit is {}",
                              count, most),
       .blame = Blame::job});
}

// A rewrite may have changed the list of partitions or QOS. The branch goes on with its own name if
// that is still listed, and with each name that the rewrite added.
std::vector<std::optional<std::string>> names_after_rewrite(std::string_view option,
                                                            const std::optional<std::string>& own,
                                                            const Component& before,
                                                            const Component& after) {
  if (before.text(option) == after.text(option)) return {own};
  auto names = each_name_in(after, option);
  if (std::ranges::count(names, own) == 0) return names;
  const auto listed = split(before.text(option).value_or(""), ',');
  const std::set earlier(listed.begin(), listed.end());
  std::erase_if(names, [&](const auto& name) { return name != own && earlier.contains(*name); });
  return names;
}

void run_in_branches(DecisionBuilder& builder, Evaluation& evaluation, std::size_t index,
                     const Rule& rule, std::vector<RewriteBranch>& branches) {
  for (std::size_t at = 0, count = branches.size(); at < count; ++at) {
    const auto before = run_rewrite(builder, evaluation, index, rule, branches[at]);
    if (!before) continue;
    auto& [variant, after, edits] = branches[at];
    const auto partitions = names_after_rewrite("partition", variant.partition, *before, after);
    const auto qos_names = names_after_rewrite("qos", variant.qos, *before, after);
    const std::size_t pairs = partitions.size() * qos_names.size();
    if (pairs > 1) check_branch_count(branches.size() + pairs - 1, after);
    variant.partition = partitions.front();
    variant.qos = qos_names.front();
    for (std::size_t pair = 1; pair < pairs; ++pair) {
      branches.push_back({{partitions[pair / qos_names.size()], qos_names[pair % qos_names.size()]},
                          branches[at].component,
                          branches[at].edits});
    }
  }
}

// The edits of all branches, in the order of their rules, each once.
std::vector<AppliedEdit> edits_in_order(const std::vector<RewriteBranch>& branches) {
  std::vector<AppliedEdit> edits;
  for (const RewriteBranch& branch : branches)
    edits.insert(edits.end(), branch.edits.begin(), branch.edits.end());
  std::stable_sort(
      edits.begin(), edits.end(),
      [](const AppliedEdit& one, const AppliedEdit& other) { return one.rule < other.rule; });
  if (branches.size() == 1) return edits;
  std::vector<AppliedEdit> distinct;
  std::set<std::tuple<const Rule*, std::string, Change, std::optional<std::string>>> seen;
  for (AppliedEdit& edit : edits) {
    const auto& [option, change, value] = edit.change;
    if (seen.emplace(edit.rule, option, change, value).second) distinct.push_back(std::move(edit));
  }
  return distinct;
}

// Finds an option that two branches set to different values. Additions never clash: all are made.
std::optional<std::pair<const AppliedEdit*, const AppliedEdit*>> find_clash(
    const std::vector<RewriteBranch>& branches) {
  struct Result {
    const AppliedEdit* last = nullptr;
    bool only_added = true;
  };
  std::map<std::string_view, Result> agreed;
  for (const RewriteBranch& branch : branches) {
    std::map<std::string_view, Result> results;
    for (const AppliedEdit& edit : branch.edits) {
      if (edit.rule->level == Level::audit) continue;
      Result& result = results[edit.change.option];
      result = {&edit, result.only_added && edit.verb == Edit::Verb::add};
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

// An addition from one branch goes on top of those from the others.
void redo_addition(AppliedEdit& edit, const Component& merged, Release release) {
  if (edit.verb != Edit::Verb::add || merged.find(edit.change.option) == nullptr) return;
  const EditResult result =
      changes_for(merged, edit.verb, edit.change.option, edit.operand, release);
  const auto* changes = std::get_if<std::vector<OptionChange>>(&result);
  if (changes == nullptr) return;
  const auto own = std::ranges::find(*changes, edit.change.option, &OptionChange::option);
  edit.change.value = own != changes->end() ? own->value : merged.find(edit.change.option)->text;
}

void merge_branches(DecisionBuilder& builder, std::size_t index,
                    const std::vector<RewriteBranch>& branches, Release release) {
  Component& merged = builder.decision.components[index];
  if (const auto clash = find_clash(branches)) {
    const auto [one, other] = *clash;
    const Problem problem = describe_clash(merged, one->change, other->change);
    builder.add_finding({std::max(one->rule, other->rule)->name, Level::reject, index,
                         problem.message, problem.hint, problem.origin});
  }
  for (AppliedEdit& edit : edits_in_order(branches)) {
    const bool applied = edit.rule->level != Level::audit;
    builder.check_time();
    if (applied && branches.size() > 1) redo_addition(edit, merged, release);
    if (applied) apply_change(merged, edit.change, edit.rule->name);
    builder.decision.rewrites.push_back({edit.rule->name, index, edit.change.option,
                                         edit.change.change, edit.change.value, applied,
                                         edit.verb == Edit::Verb::set_default});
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
    if (rewrite.component != index || !rewrite.applied || variable_named(rewrite.option)) continue;
    const OptionChange change{rewrite.option, rewrite.change, rewrite.value};
    apply_change(replayed, change, rewrite.rule);
    if (find_new_conflict(submission, typed, replayed) != conflict) continue;
    const Problem problem = describe_conflict(change, *conflict);
    return builder.add_finding({rewrite.rule, Level::reject, index, problem.message, problem.hint});
  }
}

}  // namespace

void rewrite_component(DecisionBuilder& builder, Evaluation& evaluation, std::size_t index) {
  std::vector<RewriteBranch> branches;
  for (const std::size_t rewrite : evaluation.policy.rewrites) {
    const Rule& rule = evaluation.policy.rules[rewrite];
    if (!evaluation.runs(rule)) continue;
    if (branches.empty()) {
      const Component& typed = evaluation.submission.components[index];
      const auto variants = variants_of(typed);
      check_branch_count(variants.size(), typed);
      for (const JobVariant& variant : variants) branches.push_back({variant, typed});
    }
    run_in_branches(builder, evaluation, index, rule, branches);
  }
  merge_branches(builder, index, branches, evaluation.submission.release);
  if (!builder.decision.rewrites.empty())
    refuse_new_conflict(builder, evaluation.submission, index);
}

}  // namespace spolicy
