// Runs recorded submissions through a policy.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "spank/cli/common/named_snapshot.hpp"
#include "spank/cli/replay/current_groups_and_partitions.hpp"
#include "spank/cli/replay/replay_result.hpp"
#include "spank/cli/report/job_lines.hpp"
#include "spank/cli/sacct/sacct_job.hpp"
#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/facts/stated_site.hpp"

namespace spolicy {

struct ReplaySetup {
  // The threads of a replay share these two, and nothing else.
  std::shared_ptr<const Policy> policy;
  std::shared_ptr<const Policy> older;                // With --against.
  FactValues stated;                                  // From --fact.
  std::unique_ptr<CurrentGroupsAndPartitions> today;  // With --look-up.
  std::unique_ptr<NamedSnapshot> snapshot;
  PolicyCache cache;
  PolicyCache older_cache;
};

class Replay {
 public:
  explicit Replay(ReplaySetup setup);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  void add(const Record& record, std::size_t times);
  // The other threads start only once there is a whole batch.
  void add(const std::vector<SacctJob>& jobs);
  static constexpr std::size_t jobs_in_batch = 128;
  // Call it after the last audit line.
  const ReplayResult& result() {
    audited_.finish();
    return if_gpus_untracked_ ? *if_gpus_untracked_ : result_;
  }

 private:
  struct JudgedSacctJob {
    JudgedJob as_recorded;
    bool has_gpus = false;
    std::optional<JudgedJob> if_gpus_untracked;  // Only if that may differ.
  };
  Site fallback_for(const std::string& user);
  std::pair<JudgedJob, bool> evaluate(const SacctJob& job);
  JudgedSacctJob judge(const SacctJob& job, bool gpus_may_be_untracked);
  void add_helpers();

  ReplaySetup setup_;
  StatedFacts stated_{setup_.stated};
  ReplayedPolicy now_{*setup_.policy, setup_.cache};
  std::optional<ReplayedPolicy> older_;
  std::vector<std::unique_ptr<Replay>> helpers_;  // One for each other thread. They only judge.
  std::vector<ExtraOption> extra_options_;
  ReplayResult result_;
  // sacct shows GPUs only where AccountingStorageTRES lists them. Until a job has shown some, this
  // counts each job as if its GPUs were unknown.
  std::optional<ReplayResult> if_gpus_untracked_;
  JobLines<JudgedJob> audited_{[this](const JudgedJob& job, std::size_t times) {
    count_job(result_, now_.policy, job, times);
    if (if_gpus_untracked_) count_job(*if_gpus_untracked_, now_.policy, job, times);
  }};
};

}  // namespace spolicy
