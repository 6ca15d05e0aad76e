// The one search for a fix, whether a rule or the cluster is against the job.
#pragma once

#include <vector>

#include "spank/policy/fixes/fix_tester.hpp"

namespace spolicy {

// Gives `job` with further edits that take the objection away and bring no other, or null if none
// were found.
SharedCandidate without_objection(FixTester& tester, const SharedCandidate& job,
                                  const Objection& objection);
// For one obstacle of the original job. Where no single change is enough for the job to run, the
// obstacles that this one hid may stay. Empty if none were found.
JobEdits edits_past(FixTester& tester, const Objection& obstacle);

// The same for an obstacle of Check::option_value.
JobEdits edits_past_value(FixTester& tester, std::size_t component, const Obstacle& obstacle);

// Whether `tried` has none of the objections, and no new one.
bool mends(const SharedCandidate& tried, const std::vector<Objection>& objections,
           const FixCandidate& original);
// The fewest of the edits that still do that. Those in `kept` stay if they set an option.
JobEdits fewest_edits(FixTester& tester, JobEdits edits, const std::vector<Objection>& objections,
                      const JobEdits& kept = {});

}  // namespace spolicy
