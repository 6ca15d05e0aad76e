#include "spank/cli/why/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "parser/values/cursor.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/host/slurm/load_job.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

// Slurm lists the partition's MaxTime for a job that has no time limit yet, and picks one that fits
// when it starts the job.
bool may_have_no_time(const JobInfo& job, Cluster& cluster) {
  return std::ranges::any_of(names_of(job.partition), [&](const std::string& name) {
    const Partition* partition = cluster.partition(name);
    return partition != nullptr && !partition->default_time &&
           job.time_limit == (partition->max_time.unlimited ? INFINITE : partition->max_time.count);
  });
}

// The options whose change by an operator would exempt the job from the obstacle.
std::vector<std::string_view> options_that_exempt(const Obstacle& obstacle) {
  auto options = split(obstacle.options, ' ');
  if (is_about_nodes(obstacle.check)) options.emplace_back("max-nodes");
  if (std::ranges::count(options, "ntasks") > 0) options.emplace_back("overcommit");
  if (obstacle.check >= Check::partition_access) {
    std::erase_if(options, [](auto option) { return has_word("account partition qos", option); });
  }
  return options;
}

// Null unless each of the partitions has an obstacle, however doubtful.
const Obstacle* doubt_about(const std::vector<Prospect>& prospects) {
  const Obstacle* found = nullptr;
  for (const Prospect& prospect : prospects) {
    const auto first = std::ranges::find(prospect.obstacles, false, &Obstacle::waiting_helps);
    if (first == prospect.obstacles.end()) return nullptr;
    found = &*first;
  }
  return found;
}

Diagnosis hold_on(const JobInfo& job, const Reason& reason) {
  Diagnosis hold{Outlook::held, reason.sentence};
  if (job.state_desc != nullptr) {
    const bool by_slurm = job.state_reason == WAIT_HELD || job.state_reason == WAIT_HELD_USER;
    hold.message = fmt::format("{} (\"{}\")", by_slurm ? "Slurm has held it" : reason.sentence,
                               job.state_desc);
    if (job.state_reason == WAIT_HELD) hold.message += ", and an administrator must release it";
  }
  hold.cause = hold.message;
  if (job.state_reason == WAIT_HELD && job.admin_comment != nullptr)
    hold.message += ". Its AdminComment is " + quoted_name(job.admin_comment);
  return hold;
}

}  // namespace

FitContext Diagnoser::context_of(const JobInfo& job, const Request& request) {
  return {.cluster = inquiry_.cluster,
          .submission = request.submission,
          .submitter = {.name = [this, &job] { return queue_.owner_of(job); }},
          .is_queued = true};
}

bool Diagnoser::stands(const Obstacle& obstacle, const JobInfo& job, const Reason& reason) {
  if (obstacle.waiting_helps) return false;
  if (reason.is_for(obstacle) && (!obstacle.is_doubtful || reason.outlook == Outlook::unknown))
    return true;
  const bool is_of_time = obstacle.subject == "time" || obstacle.subject == "minutes";
  return !obstacle.is_doubtful && !(is_of_time && may_have_no_time(job, inquiry_.cluster));
}

Diagnoser::Request& Diagnoser::request_of(const JobInfo& job) {
  Request*& known = request_by_job_[&job];
  if (known != nullptr) return *known;
  const ListedJob listed = queue_.listed(job);
  const auto [entry, is_new] = requests_.try_emplace(listed.request_key());
  Request& request = *(known = &entry->second);
  if (!is_new) return request;

  UncertainFields uncertain;
  request.submission = listed.submission(inquiry_.visibility, built_for, uncertain);
  const std::string& name = queue_.reason_of(job);
  request.reason = reason_named(name).value_or(
      Reason{"Slurm gives the reason " + name + ", which spolicy does not know", Outlook::unknown});
  try {
    const FitContext context = context_of(job, request);
    const Component& component = request.submission.components.front();
    request.prospects = prospects_of(context, component);
    const auto counts = [&](const Obstacle& each) { return stands(each, job, request.reason); };
    const auto is_closed = [&](const Prospect& each) {
      return std::ranges::any_of(each.obstacles, counts);
    };
    if (std::ranges::all_of(request.prospects, is_closed))
      request.obstacle = why_it_was_refused(context, component, counts);
  } catch (const NotKnown&) {
    request.prospects.clear();
  }
  return request;
}

bool Diagnoser::needs_its_submission(const JobInfo& job) {
  const Request& request = request_of(job);
  return request.obstacle && !request.reason.is_for(request.obstacle->obstacle.value());
}

// An operator who changes a job's time, size or QOS exempts it from the limits on those, and no
// record shows that. So either Slurm must name the obstacle too, or the job must be as submitted.
bool Diagnoser::is_certain(const JobInfo& job, const Request& request) {
  if (!never_starts(context_of(job, request), request.prospects)) return false;
  return std::ranges::all_of(request.prospects, [&](const Prospect& prospect) {
    const auto any = [&](const auto& is_confirmed) {
      return std::ranges::any_of(prospect.obstacles, [&](const Obstacle& each) {
        return !each.is_doubtful && stands(each, job, request.reason) && is_confirmed(each);
      });
    };
    return any([&](const Obstacle& each) { return request.reason.is_for(each); }) ||
           any([&](const Obstacle& each) {
             return submitted_.still_has(job, options_that_exempt(each));
           });
  });
}

Diagnosis Diagnoser::of_pending(const JobInfo& job) {
  Request& request = request_of(job);
  std::optional<Diagnosis> dependency = dependency_of(job);
  Diagnosis found;
  if (dependency && (job.priority != 0 || dependency->outlook == Outlook::never)) {
    found = *std::move(dependency);
  } else if (job.priority == 0) {
    found = hold_on(job, request.reason);
    if (const Obstacle* doubt = request.obstacle ? nullptr : doubt_about(request.prospects))
      found.message += ". It may not start even then: " + doubt->message;
  } else if (!request.obstacle) {
    found = wait_of(job, request);
  }
  const bool has_own_trouble = request.obstacle || job.priority == 0;
  if (found.outlook == Outlook::never && found.blocker != nullptr) {
    // No one command would mend both this job and the one that it waits for.
    if (has_own_trouble) found.repair = {};
  } else if (found.repair.job == nullptr || (has_own_trouble && found.repair.job != &job)) {
    found.repair = {&job};
  }
  if (!request.obstacle) return found;

  found.repair.obstacle = request.obstacle;
  const Obstacle& obstacle = request.obstacle->obstacle.value();
  std::string message = request.obstacle->message;
  if (found.outlook == Outlook::never) {
    found.message += ". Also, " + message;
    return found;
  }
  const bool is_sure = is_certain(job, request);
  if (!is_sure && request.reason.is_for(obstacle)) {
    message += ". Slurm's own reason is " + queue_.reason_of(job);
  } else if (!is_sure && job.state_reason == WAIT_NO_REASON) {
    message += ". Slurm has not confirmed that yet, so ask again in a minute";
  } else if (!is_sure) {
    message += ". Slurm does not say so, and an administrator may have made an exception";
  }
  if (job.priority == 0 && !request.reason.is_for(obstacle)) message += ". Also, " + found.message;
  const std::string cause = fmt::format(
      "{} {} {} {} {}", static_cast<int>(obstacle.check), obstacle.subject, text_of(job.partition),
      text_of(job.qos), has_part(obstacle.message, "account") ? text_of(job.account) : "");
  return {is_sure ? Outlook::never : Outlook::unknown, std::move(message), cause, found.repair};
}

// The components of a heterogeneous job start together, so the worst outlook is that of all.
Diagnosis Diagnoser::with_components(const JobInfo& job) {
  Diagnosis worst = of_pending(job);
  const JobInfo* cause = &job;
  for (const JobInfo* other : job.het_job_id != 0 ? queue_.find({job.het_job_id}) : Jobs{}) {
    if (id_of(*other) == id_of(job) || !is_pending(*other)) continue;
    Diagnosis found = of_pending(*other);
    const bool says_more = found.outlook == worst.outlook && worst.cause.starts_with("None") &&
                           !found.cause.starts_with("None");
    if (found.outlook >= worst.outlook && !says_more) continue;
    worst = std::move(found);
    cause = other;
  }
  if (cause != &job)
    worst.message =
        fmt::format("it starts together with {}, where {}", shown_id(*cause), worst.message);
  return worst;
}

const Diagnosis& Diagnoser::of(const JobInfo& job) {
  const auto [entry, is_new] =
      jobs_.try_emplace(id_of(job), Diagnosis{Outlook::waiting, "it is pending"});
  Diagnosis& found = entry->second;
  if (!is_new) return found;
  if (is_pending(job)) return found = with_components(job);
  const std::string state = queue_.state_of(job);
  if (is_running(job)) {
    return found = {Outlook::started, fmt::format("it is {} on {}, since {}", lower_case(state),
                                                  text_of(job.nodes), clock_text(job.start_time))};
  }
  return found = {text_of(job.nodes).empty() ? Outlook::never : Outlook::started,
                  fmt::format("it ended as {} at {}", state, clock_text(job.end_time))};
}

}  // namespace spolicy
