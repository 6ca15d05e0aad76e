#include "spank/policy/fixes/fix_hints.hpp"

#include <algorithm>

#include "parser/values/quoting.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/fixes/search.hpp"
#include "spank/policy/messages/choices.hpp"
#include "spank/policy/messages/hints.hpp"

namespace spolicy {
namespace {

std::vector<const Fact*> facts_of_failed(const Finding& finding) {
  std::vector<const Fact*> facts;
  for (const FailedEntry& failed : finding.failed) {
    if (failed.entry != nullptr) {
      facts.push_back(&failed.entry->fact);
      continue;
    }
    for (const Fact* fact : facts_to_blame(*failed.lua)) facts.push_back(fact);
  }
  return facts;
}

// Of the options that the failed entries read, the one to underline is that which must change.
void underline_changed(const Job& job, Finding& finding) {
  for (const Fact* fact : facts_of_failed(finding)) {
    for (const GivenOption* given : options_given_for(job.given, *fact)) {
      if (std::ranges::count(finding.fix, given->name, &OptionChange::option) == 0) continue;
      finding.origin = given->origin;
      return;
    }
  }
}

// What follows a fix of one option, where the rule allows other values too.
std::string_view other_values(Job& job, const Finding& finding) {
  const FailedEntry& failed = finding.failed.front();
  const auto& value = finding.fix.front().value;
  if (finding.fix.size() > 1 || finding.failed.size() > 1 || failed.entry == nullptr || !value)
    return "";
  const Mismatch& mismatch = failed.mismatch.value();
  const Matcher& matcher = failed.entry->matcher;
  const auto options = options_behind(failed.entry->fact);
  const bool is_own_option = !options.empty() && options.front() == finding.fix.front().option;
  if (mismatch.bound && is_own_option && value == to_text(*mismatch.bound)) {
    return mismatch.kind == Mismatch::Kind::above ? " or less" : " or more";
  }
  if (mismatch.kind == Mismatch::Kind::absent && !matcher.has_choices()) {
    return ", or as much as the job needs";
  }
  if (!failed.must_hold || !matcher.has_choices()) return "";
  const Choices choices =
      choices_for(job, *failed.entry, mismatch.value ? to_text(*mismatch.value) : "");
  return choices.count > 1 && !choices.has_typo ? ", or another of those" : "";
}

// "Use --a=1 and --b=2, and remove --c".
std::string advice_for(const Submission& submission, const JobEdits& edits) {
  Names used;
  Names removed;
  for (const auto& [key, change] : edits) {
    const GivenOption* given = submission.components[key.first].find(change.option);
    if (change.change == Change::set) {
      used.push_back(long_form(change.option, change.value));
    } else if (given != nullptr && given->origin.kind == Origin::Kind::environment) {
      removed.push_back("$" + given->origin.name + " from your environment");
    } else {
      removed.push_back("--" + change.option);
    }
  }
  std::string text = used.empty() ? "" : "Use " + names_listed(used);
  if (removed.empty()) return text;
  return text + (used.empty() ? "Remove " : ", and remove ") + names_listed(removed);
}

std::string hint_for_fix(Job& job, const Finding& finding, const JobEdits& edits) {
  const Submission& submission = job.evaluation.submission;
  const Entry* entry = finding.failed.front().entry;
  const auto& mismatch = finding.failed.front().mismatch;
  // A value that takes the place of a default is one to use, and not only to add.
  bool only_adds = (!mismatch || mismatch->kind != Mismatch::Kind::above) &&
                   (entry == nullptr || !entry->fact.is_from_cluster_records());
  Names added;
  for (const auto& [key, change] : edits) {
    only_adds = only_adds && change.change == Change::set &&
                submission.components[key.first].find(change.option) == nullptr;
    added.push_back(long_form(change.option, change.value));
  }
  const std::string advice =
      only_adds ? where_to_add(job, join(added, " ")) : advice_for(submission, edits);
  const std::string_view others = other_values(job, finding);
  const bool ends_with_file = advice.starts_with("Add") && submission.script;
  return advice + (ends_with_file && others.starts_with(' ') ? "," : "") + std::string(others);
}

std::string hint_without_value(Job& job, const Finding& finding) {
  const FailedEntry& failed = finding.failed.front();
  if (failed.entry != nullptr && failed.entry->fact.details().fixed_by_gpu_type)
    return finding.hint;
  if (failed.entry != nullptr && finding.hint.empty()) return "";
  for (const Fact* fact : facts_of_failed(finding)) {
    if (!options_given_for(job, *fact).empty()) return fix_by_changing(job, *fact);
  }
  return failed.entry != nullptr ? fix_by_changing(job, failed.entry->fact) : "";
}

}  // namespace

void put_fix_in_words(FixTester& tester, std::size_t component, Cause& cause, JobEdits edits) {
  const SharedCandidate original = tester.original();
  const bool is_of_value = cause.obstacle.value().check == Check::option_value;
  if (is_of_value) edits = edits_past_value(tester, component, *cause.obstacle);
  if (edits.empty()) edits = edits_past(tester, objection_for(component, *cause.obstacle));
  if (edits.empty() && cause.obstacle->check == Check::account && cause.origin)
    cause.hint = "Give one of your accounts with --account.";
  if (edits.empty()) return;
  for (const GivenOption* given :
       options_behind(*cause.obstacle, original->decision.components[component])) {
    if (!edits.contains({component, given->name})) continue;
    cause.origin = given->origin;
    break;
  }
  const std::string afterword =
      std::exchange(cause.hint, advice_for(tester.job().submission, edits));
  if (!is_of_value && edits.contains({component, "array"}))
    cause.hint += ", and submit the other tasks later";
  const std::pair<std::size_t, std::string> partition(component, "partition");
  const auto moved = is_of_value || edits.contains(partition)
                         ? nullptr
                         : tester.in_other_partition(*original, component);
  if (moved && !refuses(moved->decision, OnError::allow)) {
    cause.hint += ", or " + long_form("partition", moved->edits.at(partition).value);
  }
  cause.hint += afterword.empty() ? "." : ". " + afterword;
}

void put_fix_in_words(FixTester& tester, Finding& finding, const JobEdits& edits) {
  for (const auto& [key, change] : edits) finding.fix.push_back(change);
  const Rule* rule = find_rule(tester.job().policy, finding.rule);
  const bool has_own_hint = rule != nullptr && rule->hint;
  if (is_about_obstacles(finding)) {
    Cause cause = tester.why_it_cannot_run(finding.component).value_or(Cause{});
    if (!cause.obstacle || has_own_hint) return;
    put_fix_in_words(tester, finding.component, cause, edits);
    finding.hint = std::move(cause.hint);
    finding.origin = std::move(cause.origin);
    return;
  }
  JobFacts facts(tester.job(), tester.job().submission);
  Job job = facts.of(finding.component, tester.original()->decision.components[finding.component]);
  underline_changed(job, finding);
  if (has_own_hint) return;
  finding.hint =
      edits.empty() ? hint_without_value(job, finding) : hint_for_fix(job, finding, edits) + ".";
}

}  // namespace spolicy
