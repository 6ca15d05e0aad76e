// What a policy makes of one past job.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "spank/cli/replay/possible_spellings.hpp"
#include "spank/host/audit/record.hpp"
#include "spank/job_desc/controller_visibility.hpp"
#include "spank/policy/facts/policy_cache.hpp"

namespace spolicy {

// The names of the facts that a rule needed, and that no record shows.
using MissingFacts = std::set<std::string>;

struct Replayed {
  Decision decision;
  bool undecided = false;  // Not rejected, but a rule that could not be judged might reject it.
  bool read_gpus = false;  // For a job from sacct: a rule went by its GPUs.

  [[nodiscard]] bool rejected() const { return refuses(decision, OnError::allow); }
};

// A policy, with what one thread keeps for it from job to job.
struct ReplayedPolicy {
  // No record holds the script or the job's environment, so lints and edits of variables do not
  // run.
  Decision decide(const Submission& submission, Site& site, DecideOptions options,
                  MissingFacts& missing) const;

  const Policy& policy;
  PolicyCache& cache;
  ControllerVisibility visibility{policy};
  PossibleSpellings spellings{policy};
};

// In both of these, `fallback` answers what the record does not.
// The record's stamp must name sbatch, salloc or srun.
Replayed replay_record(ReplayedPolicy& replayed, const Record& record, const Site& fallback,
                       bool has_snapshot, MissingFacts& missing);
Replayed replay_sacct_job(ReplayedPolicy& replayed, const SacctJob& job, const PastRequest& request,
                          Site& fallback, MissingFacts& missing);

// Adds a last source, which notes each fact that the others did not know.
void note_missing_facts(Site& site, MissingFacts& missing);

}  // namespace spolicy
