// What a policy makes of one past job.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "spank/host/audit/record.hpp"

namespace spolicy {

// The names of the facts that a rule needed, and that no record shows.
using MissingFacts = std::set<std::string>;

struct Replayed {
  Decision decision;
  bool undecided = false;  // Not rejected, but a rule that could not be judged might reject it.

  [[nodiscard]] bool rejected() const { return refuses(decision, OnError::allow); }
};

// No record holds the script or the job's environment, so lints and edits of variables do not run.
Decision decide_past_job(const Policy& policy, const Submission& submission, Site& site,
                         DecideOptions options, MissingFacts& missing);

}  // namespace spolicy
