// Counts what a policy does to past jobs.
#pragma once

#include <optional>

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

struct JudgedJob {
  Stamp stamp;
  std::size_t times = 1;
  Replayed now;
  std::optional<Replayed> before;  // Under the older policy.
  MissingFacts missing;
};

void count_job(ReplayResult& result, const Policy& policy, const JudgedJob& job);

}  // namespace spolicy
