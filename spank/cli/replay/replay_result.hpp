// Counts what a policy does to past jobs.
#pragma once

#include <optional>
#include <set>

#include "spank/cli/replay/replayed.hpp"
#include "spank/cli/report/summary.hpp"

namespace spolicy {

// How the verdicts differ from an older policy's.
struct VerdictChanges {
  Summary newly_rejected;
  Summary newly_accepted;  // Counted by what the older policy did to them.
  std::size_t rewritten_differently = 0;
  std::size_t not_compared = 0;  // One of the two verdicts is undecided.
};

struct ReplayResult {
  Summary summary;
  std::size_t undecided = 0;  // Not rejected, but a rule could not be evaluated.
  std::size_t skipped = 0;    // Lines of `scontrol update`, and truncated ones.
  CountsByName unjudged;      // By rule: it needs a fact that the line did not record.
  CountsByName faulted;       // By rule: it failed, as with an error in its Lua.
  MissingFacts missing_facts;
  std::optional<VerdictChanges> changes;
};

// What is counted of one job.
struct JudgedJob {
  JobActions now;
  bool undecided = false;
  std::set<std::size_t> unjudged;  // The indexes of rules.
  std::set<std::size_t> faulted;
  MissingFacts missing;
  std::optional<JobActions> before;  // Under the older policy.
  bool was_undecided = false;
  bool rewritten_differently = false;

  // With another line of the same job.
  void merge(const JudgedJob& other);
  auto operator<=>(const JudgedJob&) const = default;
};

JudgedJob judged_job(const Stamp& stamp, const Replayed& now, const std::optional<Replayed>& before,
                     MissingFacts missing);
void count_job(ReplayResult& result, const Policy& policy, const JudgedJob& job, std::size_t times);

}  // namespace spolicy
