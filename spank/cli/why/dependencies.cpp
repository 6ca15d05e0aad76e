// Follows a job's dependencies to the job that blocks it.
#include <fmt/format.h>

#include <algorithm>

#include "parser/values/cursor.hpp"
#include "spank/cli/why/diagnosis.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/host/slurm/load_job.hpp"

namespace spolicy {
namespace {

constexpr std::string_view failed_mark = "(failed)";

std::string_view what_is_awaited(std::string_view type) {
  if (type == "after" || type == "expand") return "start";
  if (type == "afterok" || type == "aftercorr") return "succeed";
  return type == "afternotok" ? "fail" : "end";
}

// Of an array, the task that says most: one that failed, or else one that has not ended.
const JobInfo* telling_record(const Jobs& jobs, bool has_failed) {
  const auto tells = [has_failed](const JobInfo* job) {
    return has_failed ? has_ended(*job) && (job->job_state & JOB_STATE_BASE) != JOB_COMPLETE
                      : !has_ended(*job);
  };
  const auto found = std::ranges::find_if(jobs, tells);
  return found != jobs.end() ? *found : jobs.empty() ? nullptr : jobs.front();
}

Jobs namesakes_before(const JobInfo& job, const Jobs& of_user) {
  Jobs found;
  for (const JobInfo* other : of_user) {
    const bool is_first = is_running(*other) || (is_pending(*other) && id_of(*other) < id_of(job));
    if (is_first && text_of(other->name) == text_of(job.name)) found.push_back(other);
    if (!found.empty()) break;
  }
  return found;
}

}  // namespace

// `dependency` is as Slurm lists it: "afterok:4711_*(unfulfilled)" or "after:4711+10(unfulfilled)".
Diagnosis Diagnoser::wait_for_job(const JobInfo& job, std::string_view dependency) {
  const bool has_failed = dependency.ends_with(failed_mark);
  Cursor rest{dependency};
  const std::string_view type = rest.take_field(":(");
  const std::string_view named = rest.take_field("+(");
  const bool is_singleton = type == "singleton";
  const auto id = parse_job_id(named);
  // A workflow has thousands of links, nearly always between the jobs of one user.
  constexpr std::size_t most_asked_alone = 3;
  if (++links_ > most_asked_alone) queue_.of_user(job.user_id);
  const JobInfo* other =
      telling_record(is_singleton ? namesakes_before(job, queue_.of_user(job.user_id))
                     : id         ? queue_.find(*id)
                                  : Jobs{},
                     has_failed);
  Diagnosis found{has_failed ? Outlook::never : Outlook::waiting,
                  {},
                  has_failed ? "failed dependency" : "dependency"};
  found.message = is_singleton ? fmt::format("it needs your earlier jobs named {} to end",
                                             quoted_name(text_of(job.name)))
                               : fmt::format("it needs job {} to {}", named, what_is_awaited(type));
  if (other == nullptr) {
    const bool may_be_hidden = inquiry_.hides_other_jobs && !is_singleton;
    if (has_failed) found.message += ", and it did not";
    if (may_be_hidden) found.message += ". PrivateData may hide that job from you";
    return found;
  }
  const std::string subject = shown_id(*other) == named ? "that" : "job " + shown_id(*other);
  if (!is_pending(*other)) {
    found.message += is_running(*other)
                         ? fmt::format(", and {} is running", subject)
                         : fmt::format(", and {} ended as {}", subject, queue_.state_of(*other));
    if (is_running(*other) && other->time_limit != INFINITE)
      found.message += fmt::format(" and ends by {}", clock_text(other->end_time));
    return found;
  }
  found.message += fmt::format(", and {} is pending", subject);
  // Each link takes some of the stack.
  constexpr std::size_t longest_chain = 500;
  if (depth_ >= longest_chain) return found;
  ++depth_;
  const Diagnosis& behind = of(*other);
  --depth_;
  found.blocker = behind.blocker != nullptr ? behind.blocker : other;
  const Diagnosis& last = of(*found.blocker);
  found.message +=
      found.blocker == other
          ? fmt::format(". Job {} {}: {}", shown_id(*other), to_text(last.outlook), last.message)
          : fmt::format(". The chain leads to job {}, which {}: {}", shown_id(*found.blocker),
                        to_text(last.outlook), last.message);
  // Most other types are met once the other job is cancelled, or passes its deadline.
  if (behind.outlook == Outlook::never && type == "afterok") {
    found.outlook = Outlook::never;
    found.cause = "dependency on " + shown_id(*found.blocker);
  }
  if (last.outlook != Outlook::waiting && found.blocker->user_id == job.user_id)
    found.repair = last.repair;
  return found;
}

// Slurm lists only the dependencies that are not met. With "?" between them, one is enough.
std::optional<Diagnosis> Diagnoser::dependency_of(const JobInfo& job) {
  const std::string_view text = text_of(job.dependency);
  const bool needs_one = has_part(text, "?");
  auto open = split(text, needs_one ? '?' : ',');
  if (open.empty()) return std::nullopt;
  const auto is_open = [](std::string_view each) { return !each.ends_with(failed_mark); };
  const auto failed = std::stable_partition(open.begin(), open.end(), is_open);
  const bool is_lost = needs_one ? failed == open.begin() : failed != open.end();
  if (is_lost) {
    Diagnosis found = wait_for_job(job, *failed);
    List kept;
    for (const auto each : std::span(open.begin(), failed))
      kept.emplace_back(Cursor{each}.take_field("("));
    found.repair = {&job, {}, {change_to("dependency", join(kept, ","))}};
    found.message += ". Cancel the job, or let it run without that";
    return found;
  }
  const auto count = static_cast<std::size_t>(failed - open.begin());
  std::optional<Diagnosis> chosen;
  for (const auto each : std::span(open).first(count)) {
    Diagnosis found = wait_for_job(job, each);
    const auto rank = [](const Diagnosis& it) {
      return std::pair(it.outlook, it.repair.job == nullptr);
    };
    if (!chosen || (needs_one ? rank(found) > rank(*chosen) : rank(found) < rank(*chosen)))
      chosen = std::move(found);
  }
  if (count == 1) return chosen;
  chosen.value().message +=
      fmt::format(". It waits for {} of {} jobs", needs_one ? "any one" : "each", count);
  return chosen;
}

}  // namespace spolicy
