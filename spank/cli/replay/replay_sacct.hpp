// Judges a job from sacct in each way that the user may have asked for it. What holds in all of
// them is the result, and any other rule is unjudged.
#pragma once

#include "spank/cli/replay/needed_ways.hpp"
#include "spank/cli/replay/replayed.hpp"
#include "spank/cli/sacct/past_request.hpp"

namespace spolicy {

struct ReplayedSacctJob : Replayed {
  bool read_gpus = false;  // Whether a rule went by the job's GPUs.
};

ReplayedSacctJob replay_sacct_job(NeededWays& needed, const SacctJob& job,
                                  const PastRequest& request, Site& fallback,
                                  MissingFacts& missing);

}  // namespace spolicy
