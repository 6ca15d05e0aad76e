#include "spank/policy/fixes/trials.hpp"

#include <algorithm>
#include <utility>

#include "parser/conflicts/consistency.hpp"
#include "parser/read.hpp"
#include "spank/cluster/fit/gres_rules.hpp"

namespace spolicy {
namespace {

const void* identity_of_entry(const FailedEntry& failed) {
  return failed.entry != nullptr ? static_cast<const void*>(failed.entry) : failed.lua;
}

Tried with_objections(std::shared_ptr<TriedJob> tried) {
  for (const Finding& finding : tried->decision.findings) {
    if (finding.level != Level::reject && finding.level != Level::warn) continue;
    const auto objections = objections_in(finding);
    for (std::size_t at = 0; at < objections.size(); ++at) {
      tried->objections.emplace(objections[at],
                                finding.failed.empty() ? nullptr : &finding.failed[at]);
    }
  }
  return tried;
}

bool took_effect(const OptionChange& change, const Component& component) {
  const GivenOption* given = component.find(change.option);
  if (change.change == Change::unset) return given == nullptr;
  return given != nullptr && given->text == change.value;
}

// The command takes such a job, and then the controller refuses it, or srun refuses its steps.
bool fails_later(const Component& component, Release release) {
  return may_contradict_itself(amounts_of(component, release)) ||
         steps_are_refused(component, release);
}

}  // namespace

std::vector<Objection> objections_in(const Finding& finding) {
  if (finding.failed.empty()) return {{finding.rule, finding.component}};
  std::vector<Objection> objections;
  objections.reserve(finding.failed.size());
  for (const FailedEntry& failed : finding.failed) {
    objections.push_back({finding.rule, finding.component, identity_of_entry(failed)});
  }
  return objections;
}

std::optional<Objection> TriedJob::new_since(const TriedJob& earlier) const {
  for (const Finding& finding : decision.findings) {
    for (Objection& each : objections_in(finding)) {
      if (has(each) && !earlier.has(each)) return std::move(each);
    }
  }
  return std::nullopt;
}

Trials::Trials(CommandJob job, const Decision& decision)
    : job_(std::move(job)),
      quick_options_(job_.options),
      original_(
          with_objections(std::make_shared<TriedJob>(TriedJob{{}, job_.submission, decision}))) {
  quick_options_.report = FactReport::none;
  quick_options_.quick_messages = true;
  start_clock();
}

bool Trials::is_sound(const TriedJob& tried) const {
  const Decision& before = original_->decision;
  const Decision& after = tried.decision;
  if (after.faults.size() > before.faults.size()) return false;
  for (std::size_t at = 0; at < after.outcomes.size(); ++at) {
    if (before.outcomes[at] == Outcome::fired && after.outcomes[at] == Outcome::unjudged)
      return false;
  }
  const Release release = tried.submission.release;
  for (std::size_t at = 0; at < after.components.size(); ++at) {
    if (fails_later(after.components[at], release) &&
        !fails_later(before.components[at], release)) {
      return false;
    }
  }
  return true;
}

Tried Trials::run(const JobEdits& edits, EditPlace place) {
  if (edits.empty()) return original_;
  const TimeBudget::Running running(time_.value());
  if (time_->is_spent()) return nullptr;
  ++count_;
  // Each trial copies and parses the script. This is Slurm's own default limit.
  constexpr std::size_t longest_script = std::size_t{4} << 20;
  if (job_.submission.script && job_.submission.script->text.size() > longest_script)
    return nullptr;
  EditedInput input = edited_input(job_.invocation, job_.submission, edits, place);
  ParseResult parsed = read_submission(
      input.invocation, [&input](const ScriptRequest&) { return std::move(input.script); });
  auto* submission = std::get_if<Submission>(&parsed);
  if (submission == nullptr || submission->components.size() != job_.submission.components.size()) {
    return nullptr;
  }
  for (const auto& [key, change] : edits) {
    if (!took_effect(change, submission->components[key.first])) return nullptr;
  }
  auto tried = std::make_shared<TriedJob>(TriedJob{edits, std::move(*submission)});
  tried->decision = decide(job_.policy, tried->submission, job_.site, quick_options_);
  return is_sound(*tried) ? with_objections(std::move(tried)) : nullptr;
}

}  // namespace spolicy
