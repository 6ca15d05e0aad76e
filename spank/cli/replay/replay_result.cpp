#include "spank/cli/replay/replay_result.hpp"

#include <algorithm>

namespace spolicy {
namespace {

bool same_options(const Component& one, const Component& other) {
  return std::ranges::is_permutation(one.options, other.options,
                                     [](const GivenOption& a, const GivenOption& b) {
                                       return a.name == b.name && a.text == b.text;
                                     });
}

// With only what a Summary counts.
Record record_of(const JudgedJob& job, const Replayed& replayed) {
  Record record{.stamp = job.stamp,
                .verdict = replayed.rejected() ? Verdict::reject : Verdict::accept};
  for (const Finding& each : replayed.decision.findings)
    record.findings.push_back({each.rule, each.level});
  for (const Rewrite& each : replayed.decision.rewrites) record.rewrites.push_back({each});
  return record;
}

void count_change(VerdictChanges& changes, const JudgedJob& job) {
  const Replayed& before = job.before.value();
  const Replayed& after = job.now;
  if (before.rejected() == after.rejected()) {
    if (!after.rejected() &&
        !std::ranges::equal(before.decision.components, after.decision.components, same_options)) {
      changes.rewritten_differently += job.times;
    }
  } else if (before.undecided || after.undecided) {
    changes.not_compared += job.times;
  } else if (after.rejected()) {
    changes.newly_rejected.add(record_of(job, after), job.times);
  } else {
    changes.newly_accepted.add(record_of(job, before), job.times);
  }
}

}  // namespace

void count_job(ReplayResult& result, const Policy& policy, const JudgedJob& job) {
  result.summary.add(record_of(job, job.now), job.times);
  result.missing_facts.insert(job.missing.begin(), job.missing.end());
  if (job.now.undecided) result.undecided += job.times;
  const std::vector<Outcome>& outcomes = job.now.decision.outcomes;
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    const std::string& rule = policy.rules[index].name;
    if (outcomes[index] == Outcome::unjudged) result.unjudged[rule] += job.times;
    if (outcomes[index] == Outcome::faulted) result.faulted[rule] += job.times;
  }
  if (job.before) count_change(result.changes.value(), job);
}

}  // namespace spolicy
