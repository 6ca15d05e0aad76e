#include "spank/plugin/output/refusal.hpp"

#include <fmt/core.h>
#include <slurm/slurm_errno.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "parser/lints/pasted_characters.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"
#include "spank/plugin/output/output.hpp"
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
  Matches matches;           // Null if the cluster's records cannot explain it.
  std::string_view options;  // Those whose value Slurm may be refusing.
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
    {ESLURM_INVALID_LICENSES, is_one_of<Check::license>, "licenses"},
    {ESLURM_ACCESS_DENIED, is_one_of<Check::partition_access>, ""},
    {ESLURM_JOB_MISSING_REQUIRED_PARTITION_GROUP, is_one_of<Check::partition_access>, "partition"},
    {ESLURM_INVALID_FEATURE, is_one_of<Check::feature_name, Check::features>, "constraint prefer"},
    {ESLURM_INVALID_GRES, is_of_gres, GRES_OPTIONS},
    {ESLURM_INVALID_GRES_TYPE, is_of_gres, GRES_OPTIONS},
    {ESLURM_INVALID_NODE_NAME, is_one_of<Check::hosts>, "nodelist exclude"},
    {ESLURM_REQUESTED_NODES_NOT_IN_PARTITION, is_one_of<Check::hosts>, "nodelist partition"},
    {ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE, is_of_nodes, size_options},
    {ESLURM_REQUESTED_PART_CONFIG_UNAVAILABLE, is_of_partition_limit, size_options},
    {ESLURM_TOO_MANY_REQUESTED_CPUS, is_of_nodes, size_options},
    {ESLURM_INVALID_CPU_COUNT, is_of_nodes, size_options},
    {ESLURM_INVALID_NODE_COUNT, is_of_nodes, size_options},
    {ESLURM_BAD_TASK_COUNT, is_of_nodes, size_options},
    {ESLURM_INVALID_TASK_MEMORY, is_of_nodes, "mem mem-per-cpu mem-per-gpu"},
    {ESLURM_INVALID_TIME_LIMIT, is_of_time, "time time-min deadline"},
    {ESLURM_INVALID_TIME_MIN_LIMIT, is_of_time, "time-min time"},
    {ESLURM_ACCOUNTING_POLICY, is_one_of<Check::accounting_limit>, ""},
    {ESLURM_INVALID_WCKEY, nullptr, "wckey"},
    {ESLURM_DEPENDENCY, nullptr, "dependency"},
    {ESLURM_INVALID_ARRAY, nullptr, "array"},
});

const KnownError* error_in(std::string_view printed) {
  // Slurm's names for the limits on the number of jobs all hold "Submit", as
  // QOSMaxSubmitJobPerUserLimit does. The controller's gate has given its own reasons.
  const bool is_for_job_count = printed.find("MaxSubmit") != std::string_view::npos ||
                                printed.find("GrpSubmit") != std::string_view::npos;
  if (is_for_job_count || printed.find("with site policy") != std::string_view::npos)
    return nullptr;
  const auto lines = split(printed, '\n');
  for (const KnownError& error : known_errors) {
    const std::string ending = fmt::format(": {}", slurm_strerror(error.code));
    for (const char* phrase : {"Batch job submission failed", "Job submit/allocate failed",
                               "Unable to allocate resources", "allocation failure"}) {
      const auto says_so = [&](std::string_view line) { return line.ends_with(phrase + ending); };
      if (std::ranges::any_of(lines, says_so)) return &error;
    }
  }
  return nullptr;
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

std::string explain_refused_line(const Refusal& refusal, const Submission& unread) {
  const auto pasted = pasted_character_behind(refusal, unread);
  if (!pasted) return {};
  return render_cause({pasted->message, pasted->hint, pasted->origin}, 0, unread,
                      presentation_for(unread.command, STDERR_FILENO));
}

std::string explain_refusal(std::string_view printed, const CommandJob& refused,
                            const Decision& decision) {
  const Submission& submission = refused.submission;
  const KnownError* error = error_in(printed);
  if (error == nullptr) return {};
  refused.site.recheck_cluster();
  JobFacts facts(refused, submission);
  const Presentation presentation = presentation_for(submission.command, STDERR_FILENO);
  std::string guess;
  for (std::size_t index = 0; index < decision.components.size(); ++index) {
    Job job = facts.of(index, decision.components[index]);
    std::optional<Cause> cause;
    const auto find_cause = [&](const FitContext& context) {
      cause = why_it_was_refused(context, job.current, error->matches);
    };
    if (error->matches != nullptr) with_cluster(job, find_cause);
    if (cause) {
      add_hint(*cause, index, refused, decision);
      return render_cause(*cause, index, submission, presentation);
    }
    const auto rewrite = rewrite_behind(*error, job.current);
    if (rewrite && guess.empty()) guess = render_cause(*rewrite, index, submission, presentation);
  }
  return guess;
}

}  // namespace spolicy
