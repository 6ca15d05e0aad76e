// Finds the nearest request that gets past an obstacle. Each candidate is tried on the cluster's
// records before it is offered.
#pragma once

#include <optional>
#include <string>

#include "spank/cluster/fit/obstacles.hpp"

namespace spolicy {

struct Remedies {
  Fix fix;  // Empty if none was found.
  // Another partition of the user's that takes the job as it is.
  std::optional<std::string> partition;
};

// `obstacle` is one of those of `prospect`.
Remedies find_remedies(const FitContext& context, const Component& component,
                       const Prospect& prospect, const Obstacle& obstacle);

}  // namespace spolicy
