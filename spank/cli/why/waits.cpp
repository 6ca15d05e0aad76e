// Why a job that could start has not started yet.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "parser/values/cursor.hpp"
#include "parser/values/resources.hpp"
#include "spank/cli/why/diagnosis.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/host/slurm/load_job.hpp"

namespace spolicy {
namespace {

Diagnosis waiting(std::string message, std::string cause) {
  return {Outlook::waiting, std::move(message), std::move(cause)};
}

// Empty if none of them has a time limit.
std::string first_end_of(const Jobs& running) {
  const auto first = std::ranges::min_element(running, {}, &JobInfo::end_time);
  if (first == running.end() || (*first)->time_limit == INFINITE) return {};
  return fmt::format(". {} by {}", running.size() == 1 ? "It ends" : "The first of them ends",
                     clock_text((*first)->end_time));
}

Jobs running_among(const Jobs& jobs, const auto& counts) {
  Jobs running;
  for (const JobInfo* job : jobs) {
    if (is_running(*job) && counts(*job)) running.push_back(job);
  }
  return running;
}

std::optional<Diagnosis> wait_for_licenses(const JobInfo& job, ControllerRecords& records) {
  const std::string_view text = text_of(job.licenses);
  if (text.empty() || job.resv_name != nullptr || has_part(text, "|")) return std::nullopt;
  for (const Resource& asked : parse_licenses(text)) {
    for (const slurm_license_info_t& each : records.licenses()) {
      const Count taken = Count{each.in_use} + each.reserved;
      if (text_of(each.name) != asked.name || asked.count + taken <= each.total) continue;
      return waiting(fmt::format("it needs {}, and {} of the {} are in use{}",
                                 count_of(asked.count, asked.name + " licence"), taken, each.total,
                                 each.reserved > 0 ? " or reserved" : ""),
                     "licence " + asked.name);
    }
  }
  return std::nullopt;
}

std::optional<Diagnosis> wait_for_own_reservation(const JobInfo& job, Inquiry& inquiry) {
  if (job.resv_name == nullptr) return std::nullopt;
  for (const reserve_info_t& each : inquiry.records.reservations()) {
    if (text_of(each.name) != job.resv_name || each.start_time <= inquiry.cluster.now()) continue;
    const std::string message =
        fmt::format("its reservation {} begins at {}", each.name, clock_text(each.start_time));
    return waiting(message, message);
  }
  return std::nullopt;
}

// A limit that is full in each partition that is open to the job. Slurm's own choice comes first.
const Obstacle* full_limit(const std::vector<Prospect>& prospects, const Reason& reason) {
  const Obstacle* chosen = nullptr;
  for (const Prospect& prospect : prospects) {
    if (prospect.is_blocked()) continue;
    if (std::ranges::none_of(prospect.obstacles, &Obstacle::waiting_helps)) return nullptr;
    for (const Obstacle& each : prospect.obstacles) {
      const bool is_better = chosen == nullptr || (reason.is_for(each) && !reason.is_for(*chosen));
      if (each.waiting_helps && is_better) chosen = &each;
    }
  }
  return chosen;
}

bool waits_for_its_turn(const JobInfo& job) {
  return job.state_reason == WAIT_PRIORITY || job.state_reason == WAIT_RESOURCES ||
         job.state_reason == WAIT_NO_REASON;
}

}  // namespace

std::optional<Diagnosis> Diagnoser::wait_for_cluster(const JobInfo& job, const Request& request) {
  const Obstacle* limit = full_limit(request.prospects, request.reason);
  if (limit != nullptr &&
      (job.user_id == getuid() || !inquiry_.records.is_private(PRIVATE_DATA_USAGE))) {
    Diagnosis found =
        waiting(limit->message, limit->message.substr(0, limit->message.find_first_of(",;")));
    if (limit->subject == limit_on::running_jobs && !limit->shared_option.empty()) {
      const auto same = limit->shared_option == "qos"       ? &JobInfo::qos
                        : limit->shared_option == "account" ? &JobInfo::account
                                                            : &JobInfo::partition;
      found.message +=
          first_end_of(running_among(queue_.of_user(job.user_id), [&](const JobInfo& other) {
            return text_of(other.*same) == text_of(job.*same);
          }));
    }
    return found;
  }
  if (auto found = wait_for_licenses(job, inquiry_.records)) return found;

  const auto open = std::ranges::find_if_not(request.prospects, &Prospect::is_blocked);
  const bool is_for_nodes = waits_for_its_turn(job) || job.state_reason == WAIT_NODE_NOT_AVAIL ||
                            job.state_reason == WAIT_RESERVATION ||
                            job.state_reason == WAIT_PART_NODE_LIMIT;
  if (open == request.prospects.end() || !is_for_nodes) return std::nullopt;
  try {
    const FitContext context = context_of(job, request);
    const Component& component = request.submission.components.front();
    if (const auto wait = nodes_.unavailable(context, component, request.prospects, job)) {
      Diagnosis found = waiting(wait->message, wait->message);
      if (wait->time_that_fits)
        found.repair.changes = {change_to("time", to_text(*wait->time_that_fits))};
      return found;
    }
    if (!waits_for_its_turn(job) || job.resv_name != nullptr) return std::nullopt;
    std::string shortage = nodes_.shortage(context, component, *open);
    if (shortage.empty()) return std::nullopt;
    return waiting(std::move(shortage), "resources in " + open->partition->name);
  } catch (const NotKnown&) {
    return std::nullopt;
  }
}

// An array's tasks that Slurm has not split off yet count as one job.
std::string Diagnoser::jobs_ahead(const JobInfo& job) {
  if (inquiry_.hides_other_jobs) return ". PrivateData hides the jobs that are ahead of it";
  const auto place_of = [](const JobInfo& each) {
    return std::pair(-Count{each.priority}, id_of(each));
  };
  if (lines_.empty()) {
    for (const JobInfo* other : queue_.all()) {
      const bool may_start = waits_for_its_turn(*other) || other->state_reason == WAIT_LICENSES;
      if (!is_pending(*other) || other->priority == 0 || !may_start) continue;
      for (const auto name : split(text_of(other->partition), ','))
        lines_[name].push_back(place_of(*other));
    }
    for (auto& [name, line] : lines_) std::ranges::sort(line);
  }
  std::optional<std::pair<Count, std::string_view>> best;
  for (const auto name : split(text_of(job.partition), ',')) {
    const auto& line = lines_[name];
    const std::pair here(Count{std::ranges::lower_bound(line, place_of(job)) - line.begin()}, name);
    if (!best || here < *best) best = here;
  }
  if (!best) return {};
  const auto [count, name] = *best;
  return fmt::format(". {} ahead of it in the {} partition",
                     count == 0   ? "No job is"
                     : count == 1 ? "1 job is"
                                  : fmt::format("{} jobs are", count),
                     name);
}

std::string Diagnoser::hidden_records(const JobInfo& job) {
  Names hidden;
  const auto note = [&](std::uint16_t kind, const char* name, bool matters) {
    if (matters && inquiry_.records.is_private(kind)) hidden.emplace_back(name);
  };
  const bool is_for_nodes =
      job.state_reason == WAIT_NODE_NOT_AVAIL || job.state_reason == WAIT_RESERVATION;
  note(PRIVATE_DATA_PARTITIONS, "partitions", true);
  note(PRIVATE_DATA_NODES, "nodes", true);
  note(PRIVATE_DATA_RESERVATIONS, "reservations", is_for_nodes || waits_for_its_turn(job));
  note(PRIVATE_DATA_USAGE, "usage of others", !is_for_nodes && !waits_for_its_turn(job));
  if (hidden.empty()) return {};
  return fmt::format(". PrivateData hides the {}, so there may be more to it",
                     names_listed(hidden));
}

Diagnosis Diagnoser::in_slurms_words(const JobInfo& job, const Request& request) {
  Diagnosis found{request.reason.outlook, request.reason.sentence,
                  fmt::format("{} {}", queue_.reason_of(job), text_of(job.partition))};
  if (job.state_desc != nullptr)
    found.message += fmt::format(". Slurm says \"{}\"", job.state_desc);
  if (found.outlook == Outlook::unknown &&
      std::ranges::any_of(request.prospects, &Prospect::is_clear))
    found.message += ". The cluster's records do not show why, and the reason may be out of date";
  found.message += hidden_records(job);
  return found;
}

Diagnosis Diagnoser::wait_of(const JobInfo& job, Request& request) {
  const std::time_t now = inquiry_.cluster.now();
  if (auto found = wait_for_own_reservation(job, inquiry_)) return *found;
  if (job.eligible_time > now) {
    return waiting(fmt::format("{} {}",
                               job.restart_cnt > 0 ? "it was requeued, and may start again at"
                                                   : "its --begin is",
                               clock_text(job.eligible_time)),
                   "begin");
  }
  if (job.array_max_tasks > 0 &&
      (job.array_task_str != nullptr || job.state_reason == WAIT_ARRAY_TASK_LIMIT)) {
    const Jobs running = running_among(queue_.find({job.array_job_id}), [](auto&) { return true; });
    if (running.size() >= job.array_max_tasks) {
      return waiting(fmt::format("its array runs {} at a time, by its %{}, and has {} running{}",
                                 count_of(job.array_max_tasks, "task"), job.array_max_tasks,
                                 running.size(), first_end_of(running)),
                     "throttle");
    }
  }
  if (!request.wait) request.wait = wait_for_cluster(job, request);
  if (!request.wait) request.wait = in_slurms_words(job, request);
  Diagnosis found = *request.wait;
  found.repair.job = &job;
  if (job.state_reason == WAIT_PRIORITY) found.message += jobs_ahead(job);
  if (job.start_time > now + 60 && found.outlook == Outlook::waiting)
    found.message += ". Slurm's own estimate is that it starts at " + clock_text(job.start_time);
  return found;
}

}  // namespace spolicy
