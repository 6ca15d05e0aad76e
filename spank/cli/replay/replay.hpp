// Runs recorded submissions through a policy.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "spank/cli/common/snapshot_site.hpp"
#include "spank/cli/replay/current_cluster_site.hpp"
#include "spank/cli/replay/replay_result.hpp"
#include "spank/cli/sacct/sacct_job.hpp"
#include "spank/job_desc/controller_visibility.hpp"

namespace spolicy {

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
  void add(const SacctJob& job);
  [[nodiscard]] const ReplayResult& result() const {
    return if_gpus_untracked_ ? *if_gpus_untracked_ : result_;
  }

 private:
  Replayed evaluate(const ControllerVisibility& visibility, const Record& record,
                    MissingFacts& missing);
  bool evaluate(const SacctJob& job, JudgedJob& judged);

  ReplaySetup setup_;
  // Each refers to its policy in setup_.
  ControllerVisibility visibility_;
  std::optional<ControllerVisibility> older_visibility_;
  std::vector<ExtraOption> extra_options_;
  ReplayResult result_;
  // sacct shows GPUs only where AccountingStorageTRES lists them. Until a job has shown some, this
  // counts each job as if its GPUs were unknown.
  std::optional<ReplayResult> if_gpus_untracked_;
};

}  // namespace spolicy
