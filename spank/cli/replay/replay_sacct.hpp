// Judges a job from sacct in each spelling that the user may have typed. A rule that gives the same
// result for all of them is judged, and any other rule is not.
#pragma once

#include "spank/cli/replay/possible_spellings.hpp"
#include "spank/cli/replay/replayed.hpp"
#include "spank/cli/sacct/past_request.hpp"
#include "spank/policy/facts/policy_cache.hpp"

namespace spolicy {

struct ReplayedSacctJob : Replayed {
  bool read_gpus = false;  // Whether a rule went by the job's GPUs.
};

ReplayedSacctJob replay_sacct_job(PossibleSpellings& possible, PolicyCache& cache,
                                  const SacctJob& job, const PastRequest& request, Site& fallback,
                                  MissingFacts& missing);

}  // namespace spolicy
