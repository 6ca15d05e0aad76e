#include "spank/plugin/output/refusal.hpp"

#include <fmt/core.h>
#include <slurm/slurm_errno.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

#include "parser/refusals/refused_line.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/limits.hpp"
#include "spank/host/system/option_lookups.hpp"
#include "spank/plugin/output/output.hpp"
#include "spank/plugin/output/refused_values.hpp"
#include "spank/policy/facts/cluster_facts.hpp"
#include "spank/policy/fixes/add_fixes.hpp"
#include "spank/policy/fixes/fix_tester.hpp"
#include "spank/policy/messages/messages.hpp"
#include "spank/policy/messages/phrases.hpp"

namespace spolicy {
namespace {

using Matches = bool (*)(const Obstacle&);

template <Check... checks>
bool is_one_of(const Obstacle& obstacle) {
  return ((obstacle.check == checks) || ...);
}

bool is_of_nodes(const Obstacle& obstacle) { return is_about_nodes(obstacle.check); }

bool is_of_gres(const Obstacle& obstacle) {
  return is_one_of<Check::gres_request, Check::gres_kind, Check::gres_on_node, Check::gres_in_job>(
      obstacle);
}

// The job's account or QOS is not the user's, or the partition does not take it.
template <Check check>
bool is_of_access(const Obstacle& obstacle) {
  const std::string_view subject = check == Check::account ? "account" : "qos";
  return obstacle.check == check ||
         (obstacle.check == Check::partition_access && obstacle.subject == subject);
}

bool is_of_time(const Obstacle& obstacle) { return obstacle.subject == "time"; }

// Slurm says the same for a partition's limit on time as for one on nodes.
bool is_of_partition_limit(const Obstacle& obstacle) {
  return is_of_nodes(obstacle) ||
         is_one_of<Check::partition_time, Check::partition_access>(obstacle);
}

struct KnownError {
  int code;
  Matches matches;                // Null if no obstacle of the cluster's gives this error.
  std::string_view options;       // Those whose value Slurm may be refusing.
  FindCause* of_value = nullptr;  // For what the records do not explain.
  // Or else the cause, for a job of one component with one of the options. {} stands for its value.
  std::string_view sentence;
};

constexpr std::string_view size_options = GRES_OPTIONS
    " constraint mem mem-per-cpu mem-per-gpu cpus-per-task "
    "cpus-per-gpu ntasks ntasks-per-node nodes nodelist exclude partition";

constexpr auto known_errors = std::to_array<KnownError>({
    {ESLURM_INVALID_PARTITION_NAME, is_one_of<Check::partition_name>, "partition"},
    {ESLURM_DEFAULT_PARTITION_NOT_SET, is_one_of<Check::partition_name>, ""},
    {ESLURM_INVALID_ACCOUNT, is_of_access<Check::account>, "account partition"},
    {ESLURM_INVALID_QOS, is_of_access<Check::qos>, "qos"},
    {ESLURM_RESERVATION_INVALID, is_one_of<Check::reservation>, "reservation"},
    {ESLURM_INVALID_LICENSES, is_one_of<Check::license>, "licenses", refused_licenses},
    {ESLURM_ACCESS_DENIED, is_one_of<Check::partition_access>, ""},
    {ESLURM_JOB_MISSING_REQUIRED_PARTITION_GROUP, is_one_of<Check::partition_access>, "partition"},
    {ESLURM_INVALID_FEATURE, is_one_of<Check::feature_name, Check::features>, "constraint prefer",
     refused_constraint},
    {ESLURM_INVALID_GRES, is_of_gres, GRES_OPTIONS, refused_gres},
    {ESLURM_INVALID_GRES_TYPE, nullptr, GRES_OPTIONS, refused_gpu_types},
    {ESLURM_INVALID_NODE_NAME, is_one_of<Check::hosts>, "nodelist exclude", refused_hosts},
    {ESLURM_REQUESTED_NODES_NOT_IN_PARTITION, is_one_of<Check::hosts>, "nodelist partition"},
    {ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE, is_of_nodes, size_options, refused_tasks_per_node},
    {ESLURM_REQUESTED_PART_CONFIG_UNAVAILABLE, is_of_partition_limit, size_options},
    {ESLURM_TOO_MANY_REQUESTED_CPUS, is_of_nodes, size_options},
    {ESLURM_INVALID_NODE_COUNT, is_of_nodes, size_options, refused_no_nodes},
    {ESLURM_INVALID_TASK_MEMORY, is_of_nodes, "mem mem-per-cpu mem-per-gpu"},
    {ESLURM_INVALID_TIME_LIMIT, is_of_time, "time time-min deadline", refused_time},
    {ESLURM_INVALID_TIME_MIN_LIMIT, is_of_time, "time-min time", refused_time},
    {ESLURM_ACCOUNTING_POLICY, nullptr, ""},
    {ESLURM_DEPENDENCY, nullptr, "dependency", refused_dependency},
    {ESLURM_INVALID_ARRAY, nullptr, "array", refused_array},
    {ESLURM_PATHNAME_TOO_LONG, nullptr, GRES_OPTIONS, refused_length},
    {ESLURM_PARTITION_ASSOC, nullptr, "partition", refused_partition_list},
    {ESLURM_PARTITION_NOT_AVAIL, nullptr, "partition", refused_closed_partition},
    {ESLURM_USER_ID_MISSING, nullptr, "", refused_root},
    {ESLURM_INVALID_WCKEY, nullptr, "wckey", nullptr, "you have no wckey {}"},
    {ESLURM_INVALID_NICE, nullptr, "nice", nullptr, "only an operator may give a --nice below 0"},
    {ESLURM_INVALID_MCS_LABEL, nullptr, "mcs-label", nullptr,
     "the MCS label {} is not open to you"},
    {ESLURM_RESERVATION_ACCESS, nullptr, "reservation", nullptr,
     "the reservation {} is not open to you, or not to the job's account"},
    {ESLURM_BATCH_CONSTRAINT, nullptr, "batch", nullptr,
     "--batch may name only features that --constraint asks for"},
    {ESLURM_INVALID_PREFER, nullptr, "prefer", nullptr,
     "{} is not an expression of features that the cluster's nodes have"},
    {ESLURMD_INVALID_ACCT_FREQ, nullptr, "acctg-freq", nullptr,
     "a job with a limit on its memory cannot be sampled less often than JobAcctGatherFrequency"},
    {ESLURM_INVALID_TRES, nullptr, GRES_OPTIONS, nullptr,
     "{} is not a list of the cluster's resources, each with a whole number"},
});

// Slurm names the limit in a line before its error.
constexpr auto queue_limits = std::to_array<std::pair<std::string_view, QueueLimit>>({
    {"QOSMaxSubmitJobPerUserLimit", {true, &JobLimits::per_user}},
    {"MaxSubmitJobsPerAccount", {true, &JobLimits::per_account}},
    {"QOSGrpSubmitJobsLimit", {true, &JobLimits::per_group}},
    {"AssocMaxSubmitJobLimit", {false, &JobLimits::per_user}},
    {"AssocGrpSubmitJobsLimit", {false, &JobLimits::per_group}},
});

const KnownError* error_in(std::string_view printed) {
  if (has_part(printed, "with site policy")) return nullptr;  // The controller's gate has said why.
  const auto lines = split(printed, '\n');
  for (const KnownError& error : known_errors) {
    const std::string ending = fmt::format(": {}", slurm_strerror(error.code));
    // The commands check the GRES themselves, and then print no phrase.
    const bool is_of_command =
        error.code == ESLURM_INVALID_GRES || error.code == ESLURM_INVALID_GRES_TYPE;
    for (const char* phrase : {"Batch job submission failed", "Job submit/allocate failed",
                               "Unable to allocate resources", "allocation failure", "error"}) {
      if (phrase == std::string_view("error") && !is_of_command) continue;
      const auto says_so = [&](std::string_view line) { return line.ends_with(phrase + ending); };
      if (std::ranges::any_of(lines, says_so)) return &error;
    }
  }
  return nullptr;
}

// Tools retry these in a loop, so the snapshot is believed as long as it says that waiting helps.
std::optional<Cause> explain_queue_limit(Job& job, Site& site, QueueLimit kind) {
  std::optional<Obstacle> limit;
  const auto find = [&](const FitContext& context) {
    limit = why_queue_is_full(context, job.current, kind);
  };
  with_cluster(job, find);
  if ((!limit || !limit->waiting_helps) && site.recheck_cluster()) with_cluster(job, find);
  if (!limit) return std::nullopt;
  with_cluster(job, [](const FitContext& context) { context.cluster.need_nodes_only_for_hints(); });
  const auto options = options_behind(*limit, job.current);
  return Cause{
      limit->message,
      limit->waiting_helps ? "Submit the job again when some of those jobs have ended." : "",
      options.empty() ? std::nullopt : std::optional(options.front()->origin), limit};
}

// A doubtful limit is the cause only if Slurm has named a limit, since a site's filter may give the
// same error. With --immediate, Slurm also refuses a job for a limit that is only full for now.
std::optional<Cause> explain_limit(FitContext context, const Component& component,
                                   std::string_view printed) {
  const bool is_named = has_part(printed, "error: QOS") || has_part(printed, "error: Assoc") ||
                        has_part(printed, "error: Max");
  context.is_queued = !is_named && component.find("immediate") != nullptr;
  context.cluster.need_nodes_only_for_hints();
  return why_it_was_refused(context, component, [is_named](const Obstacle& each) {
    return each.check == Check::accounting_limit &&
           (is_named || !each.is_doubtful || each.waiting_helps);
  });
}

std::optional<Cause> explain_error(const KnownError& error, const FitContext& context,
                                   const Component& component) {
  const auto gives_error = [&error](Check check) {
    return error.matches != nullptr && error.matches({check});
  };
  if (std::ranges::none_of(std::array{Check::hosts, Check::features, Check::gres_kind},
                           gives_error))
    context.cluster.need_nodes_only_for_hints();
  // A name that is no GRES at all comes before what the partition's nodes have.
  const bool is_value_first = error.matches == nullptr || error.matches == is_of_gres;
  std::optional<Cause> cause;
  if (is_value_first && error.of_value != nullptr) cause = error.of_value(context, component);
  if (!cause && error.matches != nullptr)
    cause = why_it_was_refused(context, component, error.matches);
  if (!cause && !is_value_first && error.of_value != nullptr)
    cause = error.of_value(context, component);
  const auto given = options_behind({.options = std::string(error.options)}, component);
  const bool is_sure = given.size() == 1 && context.submission.components.size() == 1;
  if (cause || error.sentence.empty() || !is_sure) return cause;
  const GivenOption& option = *given.front();
  // Without the others, the job would lose its GRES, or be charged to another project.
  const bool can_go = error.code != ESLURM_INVALID_TRES && error.code != ESLURM_INVALID_WCKEY;
  return value_cause(
      component, option.name,
      fmt::format(fmt::runtime(error.sentence), quoted_name(option.text.value_or(""))),
      can_go ? std::vector<Fix>{{change_to(option.name, std::nullopt)}} : std::vector<Fix>{});
}

// The user cannot see an option that a rule set, so they are told of it even with no cause.
std::optional<Cause> rewrite_behind(const KnownError& error, const Component& component) {
  for (const std::string_view name : split(error.options, ' ')) {
    const GivenOption* option = component.find(name);
    if (option == nullptr || option->origin.kind != Origin::Kind::policy) continue;
    return Cause{fmt::format("--{} is {}", name, shown_value(option->text.value_or(""))),
                 "If that is what Slurm refuses, tell the cluster's administrators.",
                 option->origin};
  }
  return std::nullopt;
}

}  // namespace

// salloc and srun have by now blocked or taken the signals that would end them.
void exit_soon(int status) {
  static_cast<void>(std::fflush(stdout));
  sigset_t ending;
  sigemptyset(&ending);
  for (const int number : {SIGINT, SIGTERM}) {
    if (std::signal(number, SIG_DFL) == SIG_IGN) static_cast<void>(std::signal(number, SIG_IGN));
    sigaddset(&ending, number);
  }
  pthread_sigmask(SIG_UNBLOCK, &ending, nullptr);
  std::thread([status] {
    std::this_thread::sleep_for(std::chrono::seconds(2));
    _exit(status);
  }).detach();
}

std::string explain_refused_line(const Refusal& refusal, const Invocation& invocation,
                                 std::optional<Script> script) {
  const auto line =
      explain_line(refusal, invocation, std::move(script), trial_host(invocation.environment));
  return line ? render_refused_line(*line, presentation_for(invocation.command, STDERR_FILENO))
              : "";
}

std::string explain_refusal(std::string_view printed, const CommandJob& refused,
                            const Decision& decision, int status) {
  const Submission& submission = refused.submission;
  const KnownError* error = error_in(printed);
  if (error == nullptr) return {};
  exit_soon(status);
  const auto* queue = std::ranges::find_if(
      queue_limits, [printed](const auto& each) { return has_part(printed, each.first); });
  if (queue == queue_limits.end()) refused.site.recheck_cluster();
  JobFacts facts(refused, submission);
  const Presentation presentation = presentation_for(submission.command, STDERR_FILENO);
  std::string guess;
  for (std::size_t index = 0; index < decision.components.size(); ++index) {
    Job job = facts.of(index, decision.components[index]);
    std::optional<Cause> cause;
    if (queue != queue_limits.end()) {
      cause = explain_queue_limit(job, refused.site, queue->second);
    } else {
      with_cluster(job, [&](const FitContext& context) {
        cause = error->code == ESLURM_ACCOUNTING_POLICY
                    ? explain_limit(context, job.current, printed)
                    : explain_error(*error, context, job.current);
      });
    }
    if (cause) {
      const bool waiting_helps = cause->obstacle.value().waiting_helps;
      if (!waiting_helps) add_hint(*cause, index, refused, decision);
      if (error->code == ESLURM_ACCOUNTING_POLICY)
        cause->message += waiting_helps ? "; waiting helps" : "; waiting does not help";
      // A rule on can_run may just have warned of it, with the same hint.
      if (wants_notices(submission, refused.policy) &&
          refused.policy.settings.mode == Mode::enforce &&
          std::ranges::any_of(decision.findings, [&cause](const Finding& each) {
            return each.level == Level::warn && each.message == cause->message;
          })) {
        return {};
      }
      return render_cause(*cause, index, submission, presentation);
    }
    const auto rewrite = rewrite_behind(*error, job.current);
    if (rewrite && guess.empty()) guess = render_cause(*rewrite, index, submission, presentation);
  }
  return guess;
}

}  // namespace spolicy
