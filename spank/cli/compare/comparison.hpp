// Gives one job to the filter and to the policy, and says how their results differ.
#pragma once

#include <set>

#include "spank/cli/compare/user_and_cluster.hpp"
#include "spank/cli/filter/filter_process.hpp"
#include "spank/policy/facts/policy_cache.hpp"

namespace spolicy {

struct Difference {
  enum class Kind : std::uint8_t { filter_fails, filter_refuses, policy_refuses, job_differs };
  Kind kind;
  std::string cause;   // Jobs with the same one are counted together.
  std::string filter;  // What each did with this job.
  std::string policy;
};

struct ComparedJob {
  std::vector<Difference> differences;
  std::vector<FilterAction> stopped;
  bool is_open = false;  // A rule that could not be judged may be why they differ.
  bool is_new =
      false;  // It is the first to reach some line of the filter or some outcome of a rule.
};

struct Comparer {
  // Nothing if the command itself would refuse the line.
  std::optional<ComparedJob> compare(const GeneratedJob& job);

  const Policy& policy;
  PolicyCache& cache;
  UserAndCluster& site;
  FilterProcess& filter;
  std::vector<ExtraOption> extra_options;
  std::set<std::pair<std::size_t, Outcome>> seen_outcomes;  // By the rule's index.
};

// A job that both accept.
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
