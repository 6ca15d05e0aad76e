// Compares what the filter and the policy have made of a job that both accept.
#pragma once

#include <map>

#include "spank/cli/compare/user_and_cluster.hpp"
#include "spank/cli/filter/filter_process.hpp"
#include "spank/policy/model/decision.hpp"

namespace spolicy {

struct Difference {
  enum class Kind : std::uint8_t { filter_fails, filter_refuses, policy_refuses, job_differs };
  Kind kind;
  std::string cause;   // Jobs with the same one are counted together.
  std::string filter;  // What each did with this job.
  std::string policy;
};

// A job as one of the two leaves it.
struct ChangedJob {
  // `component` adds the options that have no field, each as "--NAME".
  ChangedJob(LuaFields its_fields, const Component& component);
  // `setter` is a line of the filter or a rule.
  void note_option(std::string_view option, const std::string& setter);
  void add_changes(const FilterResult& of_job_submit);
  void add_changes(const Decision& decision);

  LuaFields fields;                            // A variable is "$NAME".
  std::map<std::string, std::string> setters;  // Who has set each last.
};

// One for each field or variable that either has set, and that would not give the same job.
std::vector<Difference> changed_fields(const ChangedJob& by_filter, const ChangedJob& by_policy,
                                       UserAndCluster& site);

// Adds what slurmctld fills in when it puts the job in the queue.
LuaFields as_queued(LuaFields fields, UserAndCluster& site);

}  // namespace spolicy
