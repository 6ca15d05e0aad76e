// Finds the exemptions that have ended, or that are for somebody who does not exist.
#pragma once

#include <vector>

#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// By today's date, and this host's users and groups. If one of the tests in `stated` has a name of
// an entry's, none is looked up, so that a policy can be checked on a host that lacks the cluster's
// users.
std::vector<Diagnostic> exemption_warnings(const Policy& policy, PolicyCache& cache,
                                           const std::vector<TestCase>& stated);

}  // namespace spolicy
