#include "spank/policy/fixes/fix_hints.hpp"

#include <algorithm>

#include "parser/values/quoting.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/can_run.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/lua/sandbox.hpp"
#include "spank/policy/messages/choices.hpp"
#include "spank/policy/messages/hints.hpp"

namespace spolicy {
namespace {

std::vector<const Fact*> facts_of_failed(const Policy& policy, const Finding& finding) {
  std::vector<const Fact*> facts;
  for (const FailedEntry& failed : finding.failed) {
    if (failed.entry != nullptr) {
      facts.push_back(&failed.entry->fact);
      continue;
    }
    for (const Fact* fact : facts_to_blame(policy, *failed.lua)) facts.push_back(fact);
  }
  return facts;
}

// Of the options that the failed entries read, the one to underline is that which must change.
void underline_changed(const Job& job, Finding& finding) {
  for (const Fact* fact : facts_of_failed(job.evaluation.policy, finding)) {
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
    return failed.entry->fact.details().why_missing != nullptr ? ""
                                                               : ", or as much as the job needs";
  }
  if (!failed.must_hold || !matcher.has_choices()) return "";
  const Choices choices =
      choices_for(job, *failed.entry, mismatch.value ? to_text(*mismatch.value) : "");
  return choices.count > 1 && !choices.has_typo ? ", or another of those" : "";
}

std::string hint_for_fix(Job& job, const Finding& finding, const JobEdits& edits) {
  const Submission& submission = job.evaluation.submission;
  Names used;
  Names removed;
  // A value that takes the place of a default is one to use, and not only to add.
  const auto& mismatch = finding.failed.front().mismatch;
  bool only_adds = !mismatch || mismatch->kind != Mismatch::Kind::above;
  for (const auto& [key, change] : edits) {
    const GivenOption* given = submission.components[key.first].find(change.option);
    only_adds = only_adds && given == nullptr && change.change == Change::set;
    if (change.change == Change::set) {
      used.push_back(long_form(change.option, change.value));
    } else if (given != nullptr && given->origin.kind == Origin::Kind::environment) {
      removed.push_back("$" + given->origin.name + " from your environment");
    } else {
      removed.push_back("--" + change.option);
    }
  }
  const bool is_for_cluster = finding.failed.front().entry != nullptr &&
                              finding.failed.front().entry->fact.is_from_cluster_records();
  const std::string advice = only_adds && !is_for_cluster ? where_to_add(job, join(used, " "))
                                                          : advice_text(used, removed);
  const std::string_view others = other_values(job, finding);
  const bool ends_with_file = advice.starts_with("Add") && submission.script;
  return advice + (ends_with_file && others.starts_with(' ') ? "," : "") + std::string(others);
}

// The cluster's own fixes, with the policy's word on each: another partition beside the tried fix,
// or a first step where there is no whole fix.
std::string hint_from_cause(Trials& trials, const Finding& finding, const Cause& cause,
                            std::string hint) {
  const TriedJob& original = *trials.original();
  for (const Fix& fix : cause.fixes) {
    const Tried tried = trials.run(edits_for(finding.component, fix));
    if (!tried || tried->new_since(original)) continue;
    const bool moves = fix.front().option == "partition" && &fix != &cause.fixes.front();
    const bool is_offered = std::ranges::count(finding.fix, "partition", &OptionChange::option) > 0;
    if (!hint.empty() && moves && !is_offered && original.objections.size() == 1 &&
        tried->objections.empty()) {
      return hint + ", or " + long_form("partition", fix.front().value);
    }
    if (hint.empty()) hint = advice_text(fix);
  }
  return hint;
}

std::string hint_without_value(Job& job, const Finding& finding) {
  const FailedEntry& failed = finding.failed.front();
  if (failed.entry != nullptr && failed.entry->fact.details().fixed_by_gpu_type)
    return finding.hint;
  if (failed.entry != nullptr && finding.hint.empty()) return "";
  for (const Fact* fact : facts_of_failed(job.evaluation.policy, finding)) {
    if (!options_given_for(job, *fact).empty()) return fix_by_changing(job, *fact);
  }
  return failed.entry != nullptr ? fix_by_changing(job, failed.entry->fact) : "";
}

}  // namespace

void put_fix_in_words(Trials& trials, Finding& finding, const JobEdits& edits) {
  const CommandJob& given = trials.job();
  LuaSandbox lua(given.policy);
  Evaluation evaluation(given.policy, given.submission, given.site, given.options, lua);
  const JobVariant whole_job;
  Job job(evaluation, finding.component, trials.original()->decision.components[finding.component],
          whole_job);
  for (const auto& [key, change] : edits) finding.fix.push_back(change);
  const Entry* entry = finding.failed.front().entry;
  const auto explain = entry != nullptr ? entry->fact.details().why_missing : nullptr;
  if (explain == nullptr) underline_changed(job, finding);
  const Rule* rule = find_rule(given.policy, finding.rule);
  if (rule != nullptr && rule->hint) return;
  std::string hint = edits.empty() ? "" : hint_for_fix(job, finding, edits);
  if (const auto cause = explain != nullptr ? explain(job) : std::nullopt) {
    hint = hint_from_cause(trials, finding, *cause, hint);
    finding.hint = hint.empty() ? "" : hint + ".";
  } else {
    finding.hint = hint.empty() ? hint_without_value(job, finding) : hint + ".";
  }
}

}  // namespace spolicy
