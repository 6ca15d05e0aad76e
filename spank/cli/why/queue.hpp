// The jobs that the controller shows to the caller. No job is asked for twice.
#pragma once

#include <cstdint>
#include <ctime>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "spank/job_desc/listed_job.hpp"

namespace spolicy {

using Jobs = std::vector<const JobInfo*>;

// "4711", an array's task "4711_3", or a heterogeneous job's component "4711+1".
struct JobId {
  std::uint32_t number = 0;
  std::optional<Count> task;
  std::optional<Count> offset;
};

// "4711_[1-9]" and "4711_*" stand for the whole array.
std::optional<JobId> parse_job_id(std::string_view text);

// Its methods throw LookUpFailed.
class Queue {
 public:
  explicit Queue(void* libslurm);

  const Jobs& all();
  const Jobs& of_user(std::uint32_t uid);
  // Each record of the job: an array has one for its tasks that Slurm has not looked at yet.
  Jobs find(const JobId& id);

  [[nodiscard]] ListedJob listed(const JobInfo& job) const { return {job, unset_}; }
  [[nodiscard]] const JobMessage& unset_description() const { return unset_; }
  // "PENDING" and "QOSMaxJobsPerUserLimit".
  [[nodiscard]] std::string state_of(const JobInfo& job) const;
  const std::string& reason_of(const JobInfo& job);
  // Nothing if this host does not know the user.
  const std::optional<std::string>& owner_of(const JobInfo& job);
  std::string owner_text(const JobInfo& job) {
    return owner_of(job).value_or(std::to_string(job.user_id));
  }

 private:
  Jobs kept(std::shared_ptr<job_info_msg_t> message);
  Jobs kept(int status, job_info_msg_t* message);
  void index(const Jobs& jobs);

  void* libslurm_;
  JobMessage unset_{};
  std::vector<std::shared_ptr<job_info_msg_t>> messages_;
  std::optional<Jobs> all_;
  std::unordered_map<std::uint32_t, Jobs> by_user_;
  std::unordered_map<std::uint32_t, Jobs> by_number_;
  std::unordered_map<std::uint32_t, std::string> reasons_;
  std::unordered_map<std::uint32_t, std::optional<std::string>> owners_;
};

inline bool is_pending(const JobInfo& job) {
  return (job.job_state & JOB_STATE_BASE) == JOB_PENDING;
}
inline bool has_ended(const JobInfo& job) {
  return (job.job_state & JOB_STATE_BASE) > JOB_SUSPENDED;
}
inline bool is_running(const JobInfo& job) { return !is_pending(job) && !has_ended(job); }

// The id of its array or its heterogeneous job, or else its own.
std::uint32_t number_of_whole_job(const JobInfo& job);
// As squeue shows it, without an array's throttle.
std::string shown_id(const JobInfo& job);

// "14:20" for today, and otherwise "2030-01-31 14:20".
std::string clock_text(std::time_t time);

}  // namespace spolicy
