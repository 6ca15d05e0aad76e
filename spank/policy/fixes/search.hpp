// Searches for edits that take a finding away from a job, and bring no other.
#pragma once

#include "spank/policy/fixes/trials.hpp"

namespace spolicy {

// Gives `job` with further edits, or null if none were found. The finding is the original job's.
Tried without_finding(Trials& trials, Tried job, const Finding& finding);

}  // namespace spolicy
