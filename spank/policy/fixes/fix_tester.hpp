// Tries edits to a job. It makes them, parses the result as Slurm would, decides again, and asks
// what then keeps the job off the cluster.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "spank/cluster/fit/can_run.hpp"
#include "spank/policy/fixes/command_job.hpp"
#include "spank/policy/fixes/edited_input.hpp"

namespace spolicy {

// One thing that a rule or the cluster has against one component. It stays the same while the
// job's numbers change.
struct Objection {
  std::size_t component = 0;
  std::optional<Check> check;   // Only for an obstacle.
  std::string name;             // The rule's name, or the obstacle's subject.
  const void* entry = nullptr;  // The Entry or the LuaExpression. Null for a lint or a rewrite.

  friend auto operator<=>(const Objection&, const Objection&) = default;
};
using Obstacles = std::map<Objection, Obstacle>;
std::vector<Objection> objections_in(const Finding& finding);
Objection objection_for(std::size_t component, const Obstacle& obstacle);
// Whether the rule wants can_run, so that the job's obstacles are what must be mended.
bool is_about_obstacles(const Finding& finding);

// The job with some edits, and what is then wrong with it.
struct FixCandidate {
  JobEdits edits;
  Submission submission;
  Decision decision;
  // Of the findings that refuse or warn. Null for a lint or a rewrite.
  std::map<Objection, const FailedEntry*> objections;
  Obstacles obstacles;

  [[nodiscard]] bool has(const Objection& objection) const {
    return objections.contains(objection) || obstacles.contains(objection);
  }
  // One that `earlier` does not have: a rule's, or else the first obstacle.
  [[nodiscard]] std::optional<Objection> new_since(const FixCandidate& earlier) const;
};
using SharedCandidate = std::shared_ptr<const FixCandidate>;

class FixTester {
 public:
  // `cluster_alone` needs no Invocation. It changes the options in place, and runs no rule.
  enum class Judges : std::uint8_t { policy_and_cluster, cluster_alone };
  FixTester(CommandJob job, const Decision& decision, Judges judges);
  FixTester(const FixTester&) = delete;
  FixTester& operator=(const FixTester&) = delete;

  [[nodiscard]] const CommandJob& job() const { return job_; }
  [[nodiscard]] SharedCandidate original() const { return original_; }
  std::optional<Cause> why_it_cannot_run(std::size_t component);
  // From now on every candidate has this component's obstacles, and not only one that breaks a rule
  // on can_run. The job's other partitions would only slow the search down.
  void watch(std::size_t component, std::optional<std::string> partition);

  // Null if Slurm would refuse the result, an edit has no effect, a rule that was judged has a
  // fault or is no longer judged, or the time is up.
  SharedCandidate run(const JobEdits& edits, EditPlace place = EditPlace::where_typed);
  // Much quicker than run(), since it asks only the cluster. Nothing if its records do not tell.
  std::optional<Obstacles> obstacles_after(const FixCandidate& job, std::size_t index,
                                           const JobEdits& edits);
  // The job in another partition that takes it as it is. Null if there is none.
  SharedCandidate in_other_partition(const FixCandidate& job, std::size_t component);

  // Starts a stage of the search. It gets half of the time that is left, so that the later stages
  // have some too.
  void start_clock();
  [[nodiscard]] bool is_out_of_time() const;
  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  std::shared_ptr<FixCandidate> decided(const JobEdits& edits, EditPlace place);
  std::shared_ptr<FixCandidate> changed_in_place(const JobEdits& edits);
  bool add_obstacles(FixCandidate& candidate);
  [[nodiscard]] bool is_sound(const FixCandidate& candidate) const;

  CommandJob job_;
  Judges judges_;
  DecideOptions quick_options_;  // No one reads a candidate's messages or facts.
  JobFacts cluster_facts_;
  std::shared_ptr<FixCandidate> original_;
  std::map<std::size_t, std::optional<std::string>> watched_;
  // The findings of one component need the same few candidates.
  std::deque<SharedCandidate> recent_;
  TimeBudget own_fix_time_{fix_time_in_command};
  std::optional<TimeBudget> time_;  // Of this stage.
  std::optional<TimeBudget::Running> running_;
  std::size_t count_ = 0;
};

}  // namespace spolicy
