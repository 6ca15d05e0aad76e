#include "spank/policy/rewrite/undone_rewrites.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/policy/facts/option_facts.hpp"
#include "spank/policy/messages/problems.hpp"

namespace spolicy {
namespace {

// A job's record has "60" where the policy has "1:00:00".
bool has_same_value(const GivenOption* one, const GivenOption* other) {
  if (one == nullptr || other == nullptr) return one == other;
  if (traits_of_option(one->name).comparison == Comparison::ignore_case) {
    return equal_ignoring_case(one->text.value_or(""), other->text.value_or(""));
  }
  return std::ranges::all_of(std::array{RangeEnd::least, RangeEnd::most}, [&](RangeEnd end) {
    return option_value(*one, end) == option_value(*other, end);
  });
}

// Leaves out a rewrite that only spells the value in another way, or that a later one replaces.
std::vector<const Rewrite*> rewrites_with_effect(const RewrittenState& state) {
  std::map<std::pair<std::size_t, std::string_view>, const Rewrite*> last_applied;
  for (const Rewrite& each : state.decision.rewrites) {
    if (each.applied) last_applied[{each.component, each.option}] = &each;
  }
  std::vector<const Rewrite*> found;
  for (const Rewrite& each : state.decision.rewrites) {
    if (each.applied && last_applied.at({each.component, each.option}) != &each) continue;
    const GivenOption recorded{each.option, each.value};
    const GivenOption* result = each.change == Change::set ? &recorded : nullptr;
    if (each.applied) result = state.decision.components.at(each.component).find(each.option);
    if (!has_same_value(state.job.components.at(each.component).find(each.option), result)) {
      found.push_back(&each);
    }
  }
  return found;
}

// A rule that could not be judged counts in the same cases as one that would change the job.
void copy_faults(DecisionBuilder& builder, const Policy& policy, const RewrittenState& before,
                 const RewrittenState& after) {
  const auto concerns_update = [&](const Rule* rule) {
    if (rule == nullptr || !rule->index || rule->kind != Rule::Kind::rewrite) return false;
    const auto is_changed = [&](const Edit& edit) {
      return changes_option(before.job, after.job, edit.option);
    };
    return std::ranges::any_of(rule->edits, is_changed) ||
           before.decision.outcomes[*rule->index] != after.decision.outcomes[*rule->index];
  };
  for (const Finding& finding : after.decision.findings) {
    if (finding.level == Level::reject && concerns_update(find_rule(policy, finding.rule))) {
      builder.add_finding(finding);
    }
  }
  for (const Diagnostic& fault : std::span(after.decision.faults).subspan(policy.errors.size())) {
    const Rule* rule = find_rule(policy, fault.rule);
    if (concerns_update(rule)) builder.add_fault(*rule, fault);
  }
}

}  // namespace

// Another name may come to fit first, as when the job gets shorter. That need not move the job.
bool binds_updates(const Edit& edit, bool changes_option) {
  return edit.verb != Edit::Verb::set_default && !variable_named(edit.option) &&
         (changes_option || !std::holds_alternative<FirstFit>(edit.value));
}

bool changes_option(const Submission& before, const Submission& after, std::string_view option) {
  const auto is_same = [option](const Component& one, const Component& other) {
    return has_same_value(one.find(option), other.find(option));
  };
  return !std::ranges::equal(before.components, after.components, is_same);
}

void refuse_undone_rewrites(DecisionBuilder& builder, const Policy& policy,
                            const RewrittenState& before, const RewrittenState& after) {
  const auto earlier = rewrites_with_effect(before);
  std::map<std::pair<const Rule*, std::size_t>, std::vector<OptionChange>> undone;
  for (const Rewrite* each : rewrites_with_effect(after)) {
    const auto is_same = [each](const Rewrite* other) {
      return other->rule == each->rule && other->component == each->component &&
             other->option == each->option && other->value == each->value;
    };
    if (std::ranges::none_of(earlier, is_same) ||
        changes_option(before.job, after.job, each->option)) {
      undone[{find_rule(policy, each->rule), each->component}].push_back(
          {each->option, each->change, each->value});
    }
  }
  for (const auto& [key, changes] : undone) {
    const auto& [rule, component] = key;
    builder.note_outcome(*rule, Outcome::fired);
    builder.add_finding({rule->name, rule->level == Level::audit ? Level::audit : Level::reject,
                         component,
                         fmt::format("for such a job {}, and an update cannot undo that",
                                     describe_changes(changes)),
                         "Give the job the site's value in the same update, or submit a new job."});
  }
  copy_faults(builder, policy, before, after);
}

}  // namespace spolicy
