// Compares what the filter and the policy have made of a job that both accept.
#pragma once

#include "spank/cli/compare/comparison.hpp"

namespace spolicy {

struct AcceptedJob {
  const FilterJob& sent;
  const FilterResult& filtered;
  const FilterJob& rewritten;  // As the command would send it after the policy's rewrites.
  const Decision& decision;
  UserAndCluster& site;
};

// One for each field or variable that either has set, and that would not give the same job.
std::vector<Difference> changed_fields(const AcceptedJob& job);

}  // namespace spolicy
