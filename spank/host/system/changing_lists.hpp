// A command has no earlier copy of a list file that is being rewritten in place.
#pragma once

#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// For a job that is about to be refused. It waits up to two seconds for the lists that were read
// while they were empty or changing, and reads them again. One that is still unfinished becomes a
// fault. Says whether there was any such list.
bool reread_changing_lists(const Policy& policy, PolicyCache& cache);

}  // namespace spolicy
