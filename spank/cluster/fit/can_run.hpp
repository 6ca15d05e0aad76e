// Whether a job could ever start, and if not, why. These throw as Cluster does. The two that
// give a bool are true if the time runs out, and the others then throw OutOfTime.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "spank/cluster/fit/obstacles.hpp"

namespace spolicy {

// The texts hold the user's own words unescaped.
struct Cause {
  std::string message;
  std::string hint;  // For an obstacle, it is empty until a fix has been searched for.
  std::optional<Origin> origin;
  std::optional<Obstacle> obstacle;
  std::optional<std::string> partition;  // The one that has the obstacle.
};

// Whether each is blocked, and no federation or job_submit plugin can make the job start after all.
bool never_starts(const FitContext& context, const std::vector<Prospect>& prospects);
// False only if it could start in none of its partitions, even with every node up and idle.
bool can_run(const FitContext& context, const Component& component);

// can_run gives a job the benefit of any doubt. To send a job somewhere, there must be none.
bool can_run_without_doubt(const FitContext& context, const Component& component);
// Nothing unless can_run is false.
std::optional<Cause> why_it_cannot_run(const FitContext& context, const Component& component);
// For a job that Slurm has refused. `matches` says which obstacles give the error that it gave.
std::optional<Cause> why_it_was_refused(const FitContext& context, const Component& component,
                                        const std::function<bool(const Obstacle&)>& matches);

enum class Maintenance : std::uint8_t { under_way, next };

// The first such maintenance that takes every node that could run the job. Null if there is none.
const Reservation* find_maintenance(const FitContext& context, const Component& component,
                                    Maintenance which);

}  // namespace spolicy
