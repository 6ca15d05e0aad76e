#include "spank/cli/replay/replay_result.hpp"

#include <algorithm>
#include <utility>

namespace spolicy {
namespace {

bool same_options(const Component& one, const Component& other) {
  return std::ranges::is_permutation(one.options, other.options,
                                     [](const GivenOption& a, const GivenOption& b) {
                                       return a.name == b.name && a.text == b.text;
                                     });
}

JobActions actions_on(const Stamp& stamp, const Replayed& replayed) {
  Record record{.stamp = stamp, .verdict = replayed.rejected() ? Verdict::reject : Verdict::accept};
  for (const Finding& each : replayed.decision.findings)
    record.findings.push_back({each.rule, each.level});
  for (const Rewrite& each : replayed.decision.rewrites) record.rewrites.push_back({each});
  return actions_in(record);
}

void count_change(VerdictChanges& changes, const JudgedJob& job, std::size_t times) {
  const JobActions& before = job.before.value();
  if (before.rejected == job.now.rejected) {
    if (!before.rejected && job.rewritten_differently) changes.rewritten_differently += times;
  } else if (job.was_undecided || job.undecided) {
    changes.not_compared += times;
  } else if (job.now.rejected) {
    changes.newly_rejected.add(job.now, times);
  } else {
    changes.newly_accepted.add(before, times);
  }
}

}  // namespace

void JudgedJob::merge(const JudgedJob& other) {
  if (now.is_of_plugin != other.now.is_of_plugin) {
    // The controller's line has the job as the policy of that day rewrote it. So it counts only
    // where the plugin's leaves the verdict open.
    const JudgedJob& plugin = now.is_of_plugin ? *this : other;
    const JudgedJob& gate = now.is_of_plugin ? other : *this;
    *this = JudgedJob(plugin.undecided && !gate.undecided ? gate : plugin);
    return;
  }
  // The controller writes a line for each component.
  now.merge(other.now);
  undecided = (undecided || other.undecided) && !now.rejected;
  unjudged.insert(other.unjudged.begin(), other.unjudged.end());
  faulted.insert(other.faulted.begin(), other.faulted.end());
  missing.insert(other.missing.begin(), other.missing.end());
  if (!before) return;
  before->merge(other.before.value());
  was_undecided = (was_undecided || other.was_undecided) && !before->rejected;
  rewritten_differently = rewritten_differently || other.rewritten_differently;
}

JudgedJob judged_job(const Stamp& stamp, const Replayed& now, const std::optional<Replayed>& before,
                     MissingFacts missing) {
  JudgedJob job{
      .now = actions_on(stamp, now), .undecided = now.undecided, .missing = std::move(missing)};
  const std::vector<Outcome>& outcomes = now.decision.outcomes;
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    if (outcomes[index] == Outcome::unjudged) job.unjudged.insert(index);
    if (outcomes[index] == Outcome::faulted) job.faulted.insert(index);
  }
  if (!before) return job;
  job.before = actions_on(stamp, *before);
  job.was_undecided = before->undecided;
  job.rewritten_differently =
      !std::ranges::equal(before->decision.components, now.decision.components, same_options);
  return job;
}

void count_job(ReplayResult& result, const Policy& policy, const JudgedJob& job,
               std::size_t times) {
  result.summary.add(job.now, times);
  result.missing_facts.insert(job.missing.begin(), job.missing.end());
  if (job.undecided) result.undecided += times;
  for (const std::size_t index : job.unjudged) result.unjudged[policy.rules[index].name] += times;
  for (const std::size_t index : job.faulted) result.faulted[policy.rules[index].name] += times;
  if (job.before) count_change(result.changes.value(), job, times);
}

}  // namespace spolicy
