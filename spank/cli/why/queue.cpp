#include "spank/cli/why/queue.hpp"

#include <fmt/format.h>
#include <slurm/slurm_errno.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <span>

#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"
#include "spank/cluster/model/cluster.hpp"
#include "spank/cluster/request/request.hpp"
#include "spank/host/slurm/controller_source.hpp"
#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/slurm/load_job.hpp"
#include "spank/host/slurm/private_symbols.hpp"
#include "spank/host/system/this_host.hpp"
#include "spank/host/system/users.hpp"

namespace spolicy {
namespace {

constexpr std::uint16_t all_local_jobs = SHOW_ALL | SHOW_LOCAL;

// "1,4-6" or "1-99:2".
std::string_view pending_tasks(const JobInfo& job) {
  return Cursor{text_of(job.array_task_str)}.take_field("%");
}

bool has_task(const JobInfo& job, Count task) {
  return job.array_task_id == task || array_has_index(pending_tasks(job), task);
}

}  // namespace

std::optional<JobId> parse_job_id(std::string_view text) {
  Cursor rest{text};
  const auto take_number = [&rest] { return parse_integer(rest.take_while(decimal_digits)); };
  const auto number = take_number();
  if (!number || *number == 0 || *number >= NO_VAL) return std::nullopt;
  JobId id{static_cast<std::uint32_t>(*number)};
  if (rest.done() || rest.rest == "_*" || rest.skip("_[")) return id;
  if (!rest.at_one_of("_+")) return std::nullopt;
  auto& part = rest.take(1) == "_" ? id.task : id.offset;
  part = take_number();
  return part && rest.done() ? std::optional(id) : std::nullopt;
}

Queue::Queue(void* libslurm) : libslurm_(libslurm) {
  SLURM_API(libslurm, slurm_init_job_desc_msg)(&unset_);
  // libslurm otherwise cuts an array's list of tasks after 64 characters.
  setenv("SLURM_BITSTR_LEN", "0", 1);
}

Jobs Queue::kept(int status, job_info_msg_t* message) {
  if (status != SLURM_SUCCESS || message == nullptr) return kept(nullptr);
  return kept({message, &SLURM_API(libslurm_, slurm_free_job_info_msg)});
}

Jobs Queue::kept(std::shared_ptr<job_info_msg_t> message) {
  if (const int error = errno; !message) {
    if (error == ESLURM_INVALID_JOB_ID) return {};
    throw LookUpFailed(
        fmt::format("cannot ask the controller: {}", SLURM_API(libslurm_, slurm_strerror)(error)));
  }
  Jobs jobs;
  // With no slurmdbd no account can be invalid, yet some releases give that reason to any job.
  const bool has_accounts =
      uses_slurmdbd(text_of(loaded_slurm_conf(libslurm_).accounting_storage_type));
  for (JobInfo& job : std::span(message->job_array, message->record_count)) {
    if (job.state_reason == FAIL_ACCOUNT && !has_accounts) job.state_reason = WAIT_NO_REASON;
    jobs.push_back(&job);
  }
  messages_.push_back(std::move(message));
  const auto place = [](const JobInfo* job) {
    return std::tuple(number_of_whole_job(*job), job->array_task_id, job->het_job_offset);
  };
  std::ranges::sort(jobs, {}, place);
  return jobs;
}

// Only for a list that has all the jobs of its users.
void Queue::index(const Jobs& jobs) {
  std::unordered_map<std::uint32_t, Jobs> by_user;
  std::unordered_map<std::uint32_t, Jobs> by_number;
  for (const JobInfo* job : jobs) {
    by_user[job->user_id].push_back(job);
    by_number[id_of(*job)].push_back(job);
    if (const auto whole = number_of_whole_job(*job); whole != id_of(*job))
      by_number[whole].push_back(job);
  }
  by_user_.merge(by_user);
  by_number_.merge(by_number);
}

const Jobs& Queue::all() {
  if (all_) return *all_;
  job_info_msg_t* message = nullptr;
  const int status = SLURM_API(libslurm_, slurm_load_jobs)(0, &message, all_local_jobs);
  index(all_.emplace(kept(status, message)));
  return *all_;
}

const Jobs& Queue::of_user(std::uint32_t uid) {
  if (!all_ && !by_user_.contains(uid)) {
    job_info_msg_t* message = nullptr;
    const int status = SLURM_API(libslurm_, slurm_load_job_user)(&message, uid, all_local_jobs);
    index(kept(status, message));
  }
  return by_user_[uid];
}

Jobs Queue::find(const JobId& id) {
  if (!all_ && !by_number_.contains(id.number))
    by_number_[id.number] = kept(load_job(libslurm_, id.number, all_local_jobs));
  Jobs jobs = by_number_[id.number];
  std::erase_if(jobs, [&id](const JobInfo* job) {
    return (id.task && !has_task(*job, *id.task)) ||
           (id.offset && (job->het_job_id == 0 || job->het_job_offset != id.offset));
  });
  return jobs;
}

std::string Queue::state_of(const JobInfo& job) const {
  return slurm_job_state_name(libslurm_, job.job_state & JOB_STATE_BASE);
}

const std::string& Queue::reason_of(const JobInfo& job) {
  const auto [entry, is_new] = reasons_.try_emplace(job.state_reason);
  if (is_new) entry->second = slurm_reason_name(libslurm_, job.state_reason);
  return entry->second;
}

const std::optional<std::string>& Queue::owner_of(const JobInfo& job) {
  const auto [entry, is_new] = owners_.try_emplace(job.user_id);
  if (!is_new) return entry->second;
  const auto found = find_user(job.user_id);
  if (const auto* user = std::get_if<User>(&found)) entry->second = user->name;
  return entry->second;
}

std::uint32_t number_of_whole_job(const JobInfo& job) {
  const std::uint32_t whole = std::max(job.array_job_id, job.het_job_id);
  return whole != 0 ? whole : id_of(job);
}

std::string shown_id(const JobInfo& job) {
  if (job.het_job_id != 0) return fmt::format("{}+{}", job.het_job_id, job.het_job_offset);
  if (job.array_task_id != NO_VAL) return fmt::format("{}_{}", job.array_job_id, job.array_task_id);
  if (pending_tasks(job).empty()) return std::to_string(id_of(job));
  return fmt::format("{}_[{}]", job.array_job_id, pending_tasks(job));
}

std::string clock_text(std::time_t time) {
  constexpr std::size_t date_length = 11;
  static const std::string today = local_time_text(std::time(nullptr)).substr(0, date_length);
  const std::string text = local_time_text(time);
  return text.starts_with(today) ? text.substr(date_length) : text;
}

}  // namespace spolicy
