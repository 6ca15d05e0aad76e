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

class Comparer {
 public:
  Comparer(const Policy& policy, PolicyCache& cache, UserAndCluster& site, FilterProcess& filter);
  // Nothing if the command itself would refuse the line.
  std::optional<ComparedJob> compare(const GeneratedJob& job);

 private:
  const Policy& policy_;
  PolicyCache& cache_;
  UserAndCluster& site_;
  FilterProcess& filter_;
  std::vector<ExtraOption> extra_options_;
  std::set<std::pair<std::size_t, Outcome>> outcomes_;
};

}  // namespace spolicy
