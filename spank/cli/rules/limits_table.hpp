// Gathers a policy's limits into one table, with a row for each partition.
#pragma once

#include <set>
#include <vector>

#include "spank/cli/common/named_snapshot.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/policy/facts/policy_cache.hpp"

namespace spolicy {

struct LimitsTable {
  std::vector<Row> rows;
  std::set<const Rule*> rules;        // Those that the table says all of.
  std::set<const SiteFact*> columns;  // The site's facts whose values it shows.
};

// With a snapshot, it has every partition that is not hidden, and Slurm's own limits too.
LimitsTable limits_table(const Policy& policy, PolicyCache& cache, NamedSnapshot* snapshot);

// "Number of GPUs", "Time".
std::string heading_of_fact(const Fact& fact);

}  // namespace spolicy
