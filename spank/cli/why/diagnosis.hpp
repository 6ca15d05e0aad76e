// Finds out why a job in the queue has not started.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "spank/cli/why/nodes_now.hpp"
#include "spank/cli/why/reasons.hpp"
#include "spank/cli/why/submitted.hpp"
#include "spank/cluster/fit/can_run.hpp"

namespace spolicy {

// What the owner would have to change.
struct Repair {
  const JobInfo* job = nullptr;  // It may be one that this job waits for.
  std::optional<Cause> obstacle;
  Fix changes;
};

struct Diagnosis {
  Outlook outlook = Outlook::waiting;
  std::string message;  // It speaks to the job's owner, and holds others' text unescaped.
  std::string cause;    // It is the same for jobs that `why --all` lists together.
  Repair repair;
  const JobInfo* blocker = nullptr;  // The last pending job in its chain of dependencies.
};

class Diagnoser {
 public:
  Diagnoser(Inquiry& inquiry, SubmittedJobs& submitted)
      : inquiry_(inquiry), queue_(inquiry.queue), submitted_(submitted), nodes_(inquiry.records) {}

  // These throw LookUpFailed.
  const Diagnosis& of(const JobInfo& job);
  // Whether the job has an obstacle that Slurm does not name, which only its submission can
  // confirm.
  bool needs_its_submission(const JobInfo& job);

 private:
  // What is worked out once for all of a user's jobs that ask for the same, and have one reason.
  struct Request {
    Submission submission;
    Reason reason;
    std::vector<Prospect> prospects;  // Empty if the records do not tell.
    std::optional<Cause> obstacle;    // It keeps the job out of every partition.
    std::optional<Diagnosis> wait;
  };

  // In diagnosis.cpp.
  Request& request_of(const JobInfo& job);
  FitContext context_of(const JobInfo& job, const Request& request);
  bool stands(const Obstacle& obstacle, const JobInfo& job, const Reason& reason);
  bool is_certain(const JobInfo& job, const Request& request);
  Diagnosis of_pending(const JobInfo& job);
  Diagnosis with_components(const JobInfo& job);

  // In dependencies.cpp.
  std::optional<Diagnosis> dependency_of(const JobInfo& job);
  Diagnosis wait_for_job(const JobInfo& job, std::string_view dependency);

  // In waits.cpp.
  Diagnosis wait_of(const JobInfo& job, Request& request);
  std::optional<Diagnosis> wait_for_cluster(const JobInfo& job, const Request& request);
  Diagnosis in_slurms_words(const JobInfo& job, const Request& request);
  std::string jobs_ahead(const JobInfo& job);
  std::string hidden_records(const JobInfo& job);

  Inquiry& inquiry_;
  Queue& queue_;
  SubmittedJobs& submitted_;
  NodesNow nodes_;
  std::unordered_map<std::string, Request> requests_;
  std::unordered_map<const JobInfo*, Request*> request_by_job_;
  std::unordered_map<std::uint32_t, Diagnosis> jobs_;
  // By partition: the places of the jobs that could start, in the order in which Slurm tries them.
  std::map<std::string_view, std::vector<std::pair<Count, std::uint32_t>>> lines_;
  std::size_t links_ = 0;  // The dependencies that were followed,
  std::size_t depth_ = 0;  // and those that are being followed now.
};

}  // namespace spolicy
