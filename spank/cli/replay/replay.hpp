// Runs recorded submissions through a policy.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "spank/cli/common/named_snapshot.hpp"
#include "spank/cli/replay/current_groups_and_partitions.hpp"
#include "spank/cli/replay/possible_spellings.hpp"
#include "spank/cli/replay/replay_result.hpp"
#include "spank/cli/sacct/sacct_job.hpp"
#include "spank/job_desc/controller_visibility.hpp"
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
  bool had_other_mode = false;  // `policy` is now at "enforce".
};

struct JudgedSacctJob {
  JudgedJob as_recorded;
  bool has_gpus = false;
  std::optional<JudgedJob> if_gpus_untracked;  // Only if that may differ.
};

class Replay {
 public:
  explicit Replay(ReplaySetup setup);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  // For another thread, which looks nothing up.
  [[nodiscard]] ReplaySetup setup_for_helper() const;
  void add(const Record& record, std::size_t times);
  void add(const SacctJob& job) { count(judge(job, has_seen_no_gpus())); }
  // The two halves of that, so that another Replay of the same policy can do the first.
  JudgedSacctJob judge(const SacctJob& job, bool gpus_may_be_untracked);
  void count(const JudgedSacctJob& job);
  [[nodiscard]] bool has_seen_no_gpus() const { return if_gpus_untracked_.has_value(); }
  [[nodiscard]] const ReplayResult& result() const {
    return if_gpus_untracked_ ? *if_gpus_untracked_ : result_;
  }

 private:
  void add_fallbacks(Site& site, const std::string& user);
  Replayed evaluate(const ControllerVisibility& visibility, PolicyCache& cache,
                    const Record& record, MissingFacts& missing);
  bool evaluate(const SacctJob& job, JudgedJob& judged);

  ReplaySetup setup_;
  StatedFacts stated_{setup_.stated};
  // Each refers to its policy in setup_.
  ControllerVisibility visibility_;
  std::optional<ControllerVisibility> older_visibility_;
  PossibleSpellings possible_spellings_;
  std::optional<PossibleSpellings> older_possible_spellings_;
  std::vector<ExtraOption> extra_options_;
  ReplayResult result_;
  // sacct shows GPUs only where AccountingStorageTRES lists them. Until a job has shown some, this
  // counts each job as if its GPUs were unknown.
  std::optional<ReplayResult> if_gpus_untracked_;
};

}  // namespace spolicy
