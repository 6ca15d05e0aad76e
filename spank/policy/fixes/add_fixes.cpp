#include "spank/policy/fixes/add_fixes.hpp"

#include <algorithm>
#include <utility>

#include "parser/options/option_queries.hpp"
#include "spank/policy/fixes/fix_hints.hpp"
#include "spank/policy/fixes/search.hpp"

namespace spolicy {
namespace {

bool wants_fix(const Finding& finding) {
  return (finding.level == Level::reject || finding.level == Level::warn) &&
         !finding.failed.empty();
}

// A rule on can_run is met by mending the obstacles. Where a rule has alternatives, one that cannot
// be mended may go with another that can.
SharedCandidate without_finding(FixTester& tester, const SharedCandidate& start,
                                const Finding& finding) {
  std::vector<Objection> objections;
  for (const auto& [objection, obstacle] : start->obstacles) {
    const bool counts = objection.component == finding.component && obstacle.explains_no_start();
    if (counts && is_about_obstacles(finding)) objections.push_back(objection);
  }
  const std::vector<Objection> of_rule = objections_in(finding);
  objections.insert(objections.end(), of_rule.begin(), of_rule.end());
  SharedCandidate job = start;
  for (const Objection& objection : objections) {
    if (mends(job, of_rule, *start)) break;
    if (auto mended = without_objection(tester, job, objection)) job = std::move(mended);
  }
  return mends(job, of_rule, *start) ? job : nullptr;
}

void watch_obstacles(FixTester& tester, const Finding& finding) {
  if (!is_about_obstacles(finding)) return;
  const auto cause = tester.why_it_cannot_run(finding.component);
  if (cause) tester.watch(finding.component, cause->partition);
}

// The edits that add an option in place of one that is dropped. The rule is met without them, but
// the job would lose what it asked for.
JobEdits replacements_made(const FixCandidate& before, const FixCandidate& after) {
  JobEdits added;
  bool drops = false;
  for (const auto& [key, change] : after.edits) {
    const bool was_given = before.submission.components[key.first].find(key.second) != nullptr;
    drops = drops || (was_given && change.change == Change::unset);
    if (!was_given && change.change == Change::set) added.emplace(key, change);
  }
  return drops ? added : JobEdits{};
}

using EditsByFinding = std::map<Finding*, JobEdits>;

JobEdits edits_down_to(Level level, const EditsByFinding& fixes) {
  JobEdits all;
  for (const auto& [finding, edits] : fixes) {
    if (finding->level <= level) all.insert(edits.begin(), edits.end());
  }
  return all;
}

// The edits of the finding's own component are nearly always enough, and trying to leave out each
// of the others would take a candidate each. None if the time runs out first.
JobEdits edits_for(FixTester& tester, const Finding& finding, const JobEdits& all,
                   const JobEdits& kept) {
  const std::vector<Objection> objections = objections_in(finding);
  const JobEdits own(all.lower_bound({finding.component, ""}),
                     all.lower_bound({finding.component + 1, ""}));
  if (own == all || mends(tester.run(own), objections, *tester.original()))
    return fewest_edits(tester, own, objections, kept);
  JobEdits edits = fewest_edits(tester, all, objections, kept);
  return tester.is_out_of_time() ? JobEdits{} : edits;
}

// All the findings are mended in one job, so that their fixes agree on each option's value.
EditsByFinding find_fixes(FixTester& tester, std::vector<Finding>& findings) {
  SharedCandidate job = tester.original();
  EditsByFinding replacements;
  for (const Level level : {Level::reject, Level::warn}) {
    for (Finding& finding : findings) {
      if (finding.level != level || !wants_fix(finding)) continue;
      SharedCandidate mended = without_finding(tester, job, finding);
      if (!mended) continue;
      replacements[&finding] = replacements_made(*job, *mended);
      job = std::move(mended);
    }
  }
  tester.start_clock();
  std::multimap<std::size_t, Finding*> by_component;
  for (Finding& finding : findings) {
    if (wants_fix(finding) && mends(job, objections_in(finding), *tester.original()))
      by_component.emplace(finding.component, &finding);
  }
  EditsByFinding fixes;
  for (const auto& [component, finding] : by_component) {
    JobEdits edits = edits_for(tester, *finding, job->edits, replacements[finding]);
    if (!edits.empty()) fixes[finding] = std::move(edits);
  }
  tester.start_clock();
  const JobEdits all = edits_down_to(Level::warn, fixes);
  const SharedCandidate together = all == job->edits ? job : tester.run(all);
  const auto holds = [&](const auto& fix) {
    return mends(together, objections_in(*fix.first), *tester.original());
  };
  if (!std::ranges::all_of(fixes, holds)) {
    for (auto& [finding, edits] : fixes) edits = job->edits;
  }
  return fixes;
}

bool have_same_options(const Component& one, const Component& other) {
  return one.options.size() == other.options.size() &&
         std::ranges::all_of(one.options, [&other](const GivenOption& given) {
           const GivenOption* twin = other.find(given.name);
           return twin != nullptr && same_value(given, *twin);
         });
}

// The script must be one that the command can read again.
std::vector<std::string> corrected_command(FixTester& tester, const JobEdits& edits) {
  const auto& script = tester.original()->submission.script;
  if (script && (script->name == "stdin" || script->name.starts_with("/dev/") ||
                 script->name.starts_with("/proc/"))) {
    return {};
  }
  const SharedCandidate as_hinted = tester.run(edits);
  const SharedCandidate tried = tester.run(edits, EditPlace::command_line);
  if (!as_hinted || !tried || refuses(tried->decision, OnError::allow) ||
      !std::ranges::equal(tried->submission.components, as_hinted->submission.components,
                          have_same_options)) {
    return {};
  }
  return tried->submission.argv;
}

}  // namespace

void add_fixes(Decision& decision, const CommandJob& job) {
  if (std::ranges::none_of(decision.findings, wants_fix)) return;
  FixTester tester(job, decision, FixTester::Judges::policy_and_cluster);
  for (const Finding& finding : decision.findings) {
    if (wants_fix(finding)) watch_obstacles(tester, finding);
  }
  const EditsByFinding fixes = find_fixes(tester, decision.findings);
  if (refuses(decision, OnError::allow)) {
    decision.corrected_command = corrected_command(tester, edits_down_to(Level::reject, fixes));
  }
  for (Finding& finding : decision.findings) {
    if (!wants_fix(finding)) continue;
    const auto fix = fixes.find(&finding);
    put_fix_in_words(tester, finding, fix != fixes.end() ? fix->second : JobEdits{});
  }
}

void add_cluster_hints(Decision& decision, const Policy& policy, const Submission& submission,
                       Site& site, const DecideOptions& options) {
  if (std::ranges::none_of(decision.findings, is_about_obstacles)) return;
  const Invocation none{};
  FixTester tester({policy, none, submission, site, options}, decision,
                   FixTester::Judges::cluster_alone);
  for (Finding& finding : decision.findings) {
    if (!wants_fix(finding) || !is_about_obstacles(finding)) continue;
    watch_obstacles(tester, finding);
    put_fix_in_words(tester, finding, {});
  }
}

void add_hint(Cause& cause, std::size_t component, const CommandJob& job,
              const Decision& decision) {
  FixTester tester(job, decision,
                   job.policy.rules.empty() ? FixTester::Judges::cluster_alone
                                            : FixTester::Judges::policy_and_cluster);
  // Only a change of GRES can run into the nodes. Any other value costs the controller no request.
  if (cause.obstacle.value().check != Check::option_value || cause.obstacle->subject == "gres")
    tester.watch(component, cause.partition);
  put_fix_in_words(tester, component, cause, {});
}

}  // namespace spolicy
