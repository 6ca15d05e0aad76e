// Runs recorded submissions through a policy.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "spank/cli/common/snapshot_site.hpp"
#include "spank/cli/replay/current_cluster_site.hpp"
#include "spank/cli/report/summary.hpp"
#include "spank/job_desc/controller_visibility.hpp"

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
  std::set<std::string> missing_facts;
  std::optional<VerdictChanges> changes;
};

struct ReplaySetup {
  Policy policy;
  std::optional<Policy> older;
  FactValues stated;                          // From --fact.
  std::unique_ptr<CurrentClusterSite> today;  // With --look-up.
  std::unique_ptr<SnapshotSite> snapshot;
};

class Replay {
 public:
  explicit Replay(ReplaySetup setup);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  void add(const Record& record, std::size_t times);
  [[nodiscard]] const ReplayResult& result() const { return result_; }

 private:
  struct Replayed;
  Replayed evaluate(const ControllerVisibility& visibility, const Record& record);
  void count_unevaluated(const Replayed& replayed, std::size_t times);
  void compare(const Replayed& before, const Replayed& after, std::size_t times);

  ReplaySetup setup_;
  // Each refers to its policy in setup_.
  ControllerVisibility visibility_;
  std::optional<ControllerVisibility> older_visibility_;
  ReplayResult result_;
};

}  // namespace spolicy
