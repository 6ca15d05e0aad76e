// Chooses the partition or QOS for a `first_fit`.
#pragma once

#include <optional>
#include <string>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

// The first name with which the job, after all the rewrites, can run and meets every check. Nothing
// if there is none.
MaybeKnown<std::optional<std::string>> first_that_fits(Job& job, const Edit& edit,
                                                       const FirstFit& choice);

}  // namespace spolicy
