// Works out the facts that a policy defines.
#pragma once

#include "spank/policy/facts/job.hpp"

namespace spolicy {

MaybeValue read_site_fact(Job& job, const SiteFact& fact);

}  // namespace spolicy
