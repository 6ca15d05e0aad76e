// Runs the policy on one request to slurmctld, within the time that it may hold the locks.
#pragma once

#include <chrono>
#include <optional>

#include "spank/job_desc/decode.hpp"
#include "spank/job_desc/judge/job_rewriter.hpp"

namespace spolicy {

struct GateRequest {
  const SlurmRecord& job_desc;
  JobMessage* message;  // job_desc itself, in the release built for.
  MessageTools tools;
  QueuedJob queued;                        // For an update.
  std::function<bool()> asked_for_groups;  // Whether a rule has looked up the user's groups.
};

struct Judged {
  const Submission* submission;  // It lives as long as the judge does.
  Decision decision;
  bool refused_for_groups = false;  // Of any candidate.
};

class RequestJudge {
 public:
  RequestJudge(const GateRequest& request, Site& site, const ControllerVisibility& visibility,
               PolicyCache& cache, Release release, OnError on_error);

  // It writes the rewrites into the job first.
  Judged judge_submission();
  // Nothing if the update changes nothing that the policy reads.
  std::optional<Judged> judge_update();

 private:
  void rewrite();
  void keep_time_under_new_qos();
  std::optional<Judged> judge_changes();
  Judged check();
  Judged with_hints(Judged judged);
  Judged check_candidates();
  Decision check_candidate(const Candidate& candidate);
  void add_rewrites(Judged& judged);

  const GateRequest& request_;
  Site& site_;
  const ControllerVisibility& visibility_;
  const Policy& policy_;
  Release release_;
  OnError on_error_;

  // The rules get 80 ms, so that a request with its message takes no more than 100.
  TimeBudget request_time_{std::chrono::milliseconds(80)};
  TimeBudget lua_time_{std::chrono::milliseconds(50)};
  TimeBudget fit_time_{std::chrono::milliseconds(20)};
  TimeBudget::Running running_{request_time_};
  DecideOptions options_;

  DecodedJob decoded_;
  const JobMessage* description_ = nullptr;  // Of the job that is being updated.
  std::optional<RewrittenJob> rewritten_;
  std::optional<Component> typed_;  // Only if a check needs it, and it is not what arrived.
};

}  // namespace spolicy
