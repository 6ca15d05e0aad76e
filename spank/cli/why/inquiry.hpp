// What one run of `spolicy why` has at hand: the queue, the cluster and the policy.
#pragma once

#include <ctime>
#include <map>
#include <string>

#include "spank/cli/why/queue.hpp"
#include "spank/host/slurm/controller_source.hpp"
#include "spank/host/slurm/libslurm.hpp"
#include "spank/policy/facts/policy_cache.hpp"

namespace spolicy {

// It reads no snapshot, since that may be stale, or hold what PrivateData hides from the caller.
class Inquiry {
 public:
  Inquiry(void* libslurm, Policy site_policy);

  // What the rules may ask about the job's owner, and about where it was submitted.
  Site site_of(const JobInfo& job);

  Queue queue;
  ControllerRecords records;
  ControllerSource source{records};
  Cluster cluster{source, std::time(nullptr)};
  Policy policy;
  PolicyCache cache;
  ControllerVisibility visibility{policy, ControllerVisibility::Fields::all};
  const bool hides_other_jobs;

 private:
  std::map<std::string, Site> owners_;
};

}  // namespace spolicy
