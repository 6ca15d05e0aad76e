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

bool mends(const Tried& tried, const Finding& finding, const TriedJob& original) {
  const auto remains = [&tried](const Objection& each) { return tried->has(each); };
  return tried && !tried->new_since(original) &&
         std::ranges::none_of(objections_in(finding), remains);
}

// The edits that add an option in place of one that is dropped. The rule is met without them, but
// the job would lose what it asked for.
JobEdits replacements_made(const TriedJob& before, const TriedJob& after) {
  JobEdits added;
  bool drops = false;
  for (const auto& [key, change] : after.edits) {
    const bool was_given = before.submission.components[key.first].find(key.second) != nullptr;
    drops = drops || (was_given && change.change == Change::unset);
    if (!was_given && change.change == Change::set) added.emplace(key, change);
  }
  return drops ? added : JobEdits{};
}

// The fewest of the edits that still mend the finding. Several findings may share an edit.
JobEdits fewest_edits(Trials& trials, JobEdits edits, const JobEdits& kept,
                      const Finding& finding) {
  for (std::size_t before = 0; edits.size() > 1 && edits.size() != before;) {
    before = edits.size();
    for (const auto& [key, change] : JobEdits(edits)) {
      if (kept.contains(key) && change.change == Change::set) continue;
      JobEdits fewer = edits;
      fewer.erase(key);
      if (mends(trials.run(fewer), finding, *trials.original())) edits = std::move(fewer);
    }
  }
  return edits;
}

using EditsByFinding = std::map<Finding*, JobEdits>;

JobEdits edits_down_to(Level level, const EditsByFinding& fixes) {
  JobEdits all;
  for (const auto& [finding, edits] : fixes) {
    if (finding->level <= level) all.insert(edits.begin(), edits.end());
  }
  return all;
}

// All the findings are mended in one job, so that their fixes agree on each option's value.
EditsByFinding find_fixes(Trials& trials, std::vector<Finding>& findings) {
  Tried job = trials.original();
  EditsByFinding replacements;
  for (const Level level : {Level::reject, Level::warn}) {
    for (Finding& finding : findings) {
      if (finding.level != level || !wants_fix(finding)) continue;
      Tried mended = without_finding(trials, job, finding);
      if (!mended) continue;
      replacements[&finding] = replacements_made(*job, *mended);
      job = std::move(mended);
    }
  }
  trials.start_clock();
  EditsByFinding fixes;
  for (Finding& finding : findings) {
    if (!wants_fix(finding) || !mends(job, finding, *trials.original())) continue;
    fixes[&finding] = fewest_edits(trials, job->edits, replacements[&finding], finding);
  }
  const JobEdits all = edits_down_to(Level::warn, fixes);
  const Tried together = all == job->edits ? job : trials.run(all);
  const auto holds = [&](const auto& fix) {
    return mends(together, *fix.first, *trials.original());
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
std::vector<std::string> corrected_command(Trials& trials, const JobEdits& edits) {
  const auto& script = trials.original()->submission.script;
  if (script && (script->name == "stdin" || script->name.starts_with("/dev/") ||
                 script->name.starts_with("/proc/"))) {
    return {};
  }
  const Tried as_hinted = trials.run(edits);
  const Tried tried = trials.run(edits, EditPlace::command_line);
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
  Trials trials(job, decision);
  const EditsByFinding fixes = find_fixes(trials, decision.findings);
  trials.start_clock();
  if (refuses(decision, OnError::allow)) {
    decision.corrected_command = corrected_command(trials, edits_down_to(Level::reject, fixes));
  }
  for (Finding& finding : decision.findings) {
    if (!wants_fix(finding)) continue;
    const auto fix = fixes.find(&finding);
    put_fix_in_words(trials, finding, fix != fixes.end() ? fix->second : JobEdits{});
  }
}

}  // namespace spolicy
