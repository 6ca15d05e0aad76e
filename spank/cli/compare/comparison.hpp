// Gives one job to the filter and to the policy, and says how their results differ.
#pragma once

#include <set>

#include "spank/cli/compare/changed_fields.hpp"
#include "spank/job_desc/controller_visibility.hpp"
#include "spank/policy/facts/policy_cache.hpp"

namespace spolicy {

struct ComparedJob {
  std::vector<Difference> differences;
  std::vector<FilterAction> stopped;
  bool is_open = false;      // A rule that could not be judged may be why they differ.
  bool is_new = false;       // It is the first to take some path through the filter or a rule.
  List topics;               // Those that the new path reads.
  bool is_accepted = false;  // By both.
  std::string treatment;     // It is the same for two jobs that the filter has treated alike.
  bool could_run = true;     // It is worked out only for a job that differs.
};

class Comparer {
 public:
  Comparer(const Policy& policy, PolicyCache& cache, UserAndCluster& site, FilterProcess& filter,
           bool has_plugin);

  // Nothing if the command itself would refuse the line, or if there is no job to update.
  std::optional<ComparedJob> compare(const GeneratedJob& job);

  [[nodiscard]] const std::vector<ExtraOption>& extra_options() const { return extra_options_; }
  // The names of the rules that have refused, changed or exempted no job.
  [[nodiscard]] List unfired_rules() const;
  // The lines at which a cli_filter has refused or changed a step.
  [[nodiscard]] const std::set<std::string>& places_for_steps() const { return places_for_steps_; }

 private:
  // What the two have made of one request.
  struct Results {
    FilterResult filtered;
    ChangedJob by_filter;
    Decision decision;
    ChangedJob by_policy;
  };

  Results submit(const GeneratedJob& job, const Submission& submission, const FilterJob& sent);
  std::pair<FilterResult, ChangedJob> run_cli_filter(const GeneratedJob& job,
                                                     const Submission& submission);
  Results update(const GivenOption& change, const FilterJob& sent, const Results& submitted);
  std::string treatment_in(const FilterResult& filtered);
  ComparedJob compared(Results results, bool is_update);

  const Policy& policy_;
  PolicyCache& cache_;
  UserAndCluster& site_;
  FilterProcess& filter_;
  bool has_plugin_;
  ControllerVisibility visibility_;
  std::vector<ExtraOption> extra_options_;
  // The rule, its outcome, whether that was for an update, and whether no other rule refused the
  // job. Only such a job can show a wrong bound.
  std::set<std::tuple<std::size_t, Outcome, bool, bool>> seen_outcomes_;
  std::set<std::size_t> fired_rules_;
  std::map<std::string, std::vector<LuaField>> values_set_;  // By the filter's line and the field.
  std::set<std::string> places_for_steps_;
  std::optional<std::pair<std::string, Results>> last_held_;  // Its updates come in a row.
};

}  // namespace spolicy
