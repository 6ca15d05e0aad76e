#include "spank/cli/why/reasons.hpp"

#include <fmt/format.h>

#include <array>
#include <span>

#include "parser/values/cursor.hpp"
#include "parser/values/text.hpp"

namespace spolicy {
namespace {

struct NamedReason {
  std::string_view names;
  std::string_view sentence;
  Outlook outlook = Outlook::waiting;
  std::string_view topics;
};

// clang-format off
constexpr auto named_reasons = [] {
  using enum Outlook;
  return std::to_array<NamedReason>({
    {"AccountNotAllowed", "its partition does not take its account", unknown, "access"},
    {"AccountingPolicy", "it is at a limit of its QOS or its account"},
    {"AssociationJobLimit", "its account has as many jobs as it may"},
    {"AssociationResourceLimit", "its account is at a limit on resources"},
    {"AssociationTimeLimit", "its account is at a limit on time"},
    {"BadConstraints Constraints", "Slurm found no nodes that could ever give what it asks for", unknown, "nodes"},
    {"BeginTime", "its --begin has not come yet"},
    {"BlockFreeAction BlockMaxError", "a block of nodes that it needs is not ready"},
    {"BurstBufferOperation", "an operation on its burst buffer failed", unknown},
    {"BurstBufferResources", "there is too little free space in the burst buffer"},
    {"BurstBufferStageIn", "its files are being copied to the burst buffer"},
    {"Cleaning", "it was requeued, and Slurm is still cleaning up after its last run"},
    {"DeadLine", "it can no longer end before its --deadline", unknown},
    {"Dependency", "it depends on another job"},
    {"DependencyNeverSatisfied", "a job that it depends on did not end as it required", unknown},
    {"FedJobLock", "another cluster of the federation is trying to start it"},
    {"FrontEndDown", "no front-end node is up"},
    {"InactiveLimit", "its srun or salloc stopped answering"},
    {"InvalidAccount", "its account is no longer valid", unknown, "access"},
    {"InvalidQOS", "its QOS is no longer valid", unknown, "access"},
    {"JobArrayTaskLimit", "its array runs as many tasks at a time as it may"},
    {"JobHeldAdmin", "an administrator holds it, and only an administrator can release it"},
    {"JobHeldUser", "you hold it, by --hold or scontrol hold"},
    {"JobHoldMaxRequeue", "Slurm has requeued it too often, and an administrator must release it"},
    {"JobLaunchFailure", "Slurm could not launch it the last time"},
    {"Licenses", "too few of its licences are free", waiting, "license"},
    {"MaxMemPerLimit", "it asks for more memory than its partition allows", unknown, "nodes"},
    {"MaxPoweredUpNodes", "the cluster has powered up as many nodes as it may"},
    {"MpiPortsBusy", "too few of the ports for MPI are free"},
    {"NodeDown", "a node failed under it"},
    {"NonZeroExitCode RaisedSignal", "its last run failed"},
    {"None", "Slurm has not tried to start it yet"},
    {"NvidiaImexChannels", "no NVIDIA IMEX channel is free"},
    {"OutOfMemory", "its last run ran out of memory"},
    {"PartitionConfig", "its partition cannot give what it asks for", unknown, "access nodes partition-time"},
    {"PartitionDown", "its partition is down, and starts no job until an administrator opens it"},
    {"PartitionInactive", "its partition is inactive, and starts no job until an administrator opens it"},
    {"PartitionNodeLimit", "its partition does not allow that number of nodes, or has too few", unknown, "nodes"},
    {"PartitionTimeLimit", "it asks for more time than its partition allows", unknown, "partition-time"},
    {"PowerNotAvail PowerReserved", "the cluster has too little electric power to spare"},
    {"Priority", "jobs with a higher priority come first"},
    {"Prolog", "a prolog is still running"},
    {"QOSJobLimit", "its QOS has as many jobs as it may"},
    {"QOSNotAllowed", "its partition does not take its QOS", unknown, "access"},
    {"QOSResourceLimit", "its QOS is at a limit on resources"},
    {"QOSTimeLimit", "its QOS is at a limit on time"},
    {"QOSUsageThreshold", "its account has used more of its fair share than its QOS allows"},
    {"ReqNodeNotAvail", "nodes that it needs are down, drained or reserved"},
    {"Reservation", "its reservation has not begun or is full, or another one has its nodes"},
    {"ReservationDeleted", "its reservation was deleted or has ended", unknown, "reservation"},
    {"ReservationInvalid", "it may no longer use its reservation", unknown, "reservation"},
    {"Resources", "the resources that it needs are in use"},
    {"SchedDefer", "Slurm puts off starting new jobs until its next round"},
    {"SystemFailure", "Slurm, a file system or the network failed when it last tried the job"},
    {"TimeLimit", "its last run reached its time limit"},
  });
}();

// The other names are made of these parts, as in QOS-Max-Cpu-Minutes-PerJob-Limit.
struct NamePart {
  std::string_view name;
  std::string_view words;
  std::string_view topic;
};

constexpr auto limited_things = std::to_array<NamePart>({
    {"BB", "burst buffer space"}, {"Billing", "billing units", "billing"}, {"Cpu", "CPUs", "cpu"},
    {"Energy", "energy"}, {"GRES", "GPUs or other GRES", "gres"}, {"Jobs", "running jobs", limit_on::running_jobs},
    {"License", "licences", "gres"}, {"Memory", "memory", "mem"}, {"Mem", "memory", "mem"},
    {"Node", "nodes", "node"}, {"SubmitJobs", "submitted jobs"}, {"SubmitJob", "submitted jobs"},
    {"Unknown", "one of the site's resources"}, {"WallDuration", "time", "time"}, {"Wall", "time", "minutes"}});
constexpr auto limit_measures = std::to_array<NamePart>({
    {"RunMinutes", "the minutes that running jobs still have of ", "minutes"},
    {"RunMins", "the minutes that running jobs still have of ", "minutes"},
    {"Minutes", "the minutes of ", "minutes"}, {""}});
constexpr auto limit_scopes = std::to_array<NamePart>({
    {"PerJob", " for each job"}, {"PerNode", " on each node"}, {"PerUser", " for each user"},
    {"PerAccount", " for each account"}, {""}});
// clang-format on

const NamePart* take_part(Cursor& name, std::span<const NamePart> parts) {
  for (const NamePart& part : parts) {
    if (part.name.empty() || name.skip_keyword({part.name})) return &part;
  }
  return nullptr;
}

std::optional<Reason> reason_of_limit(Cursor name) {
  const std::string_view holder = name.skip("Assoc") ? "account" : "QOS";
  name.skip("QOS");
  const bool is_minimum = name.skip("Min");
  if (!is_minimum && !name.skip("Max") && !name.skip("Grp")) return std::nullopt;
  const NamePart* thing = take_part(name, limited_things);
  const NamePart* measure = take_part(name, limit_measures);
  const NamePart* scope = take_part(name, limit_scopes);
  name.skip_keyword({"Limit", "NotSatisfied"});
  if (thing == nullptr || !name.done()) return std::nullopt;
  if (is_minimum) {
    return Reason{fmt::format("it is below its {}'s minimum of {}", holder, thing->words),
                  Outlook::unknown, "least"};
  }
  const bool is_over_alone = scope->name == "PerJob" || scope->name == "PerNode";
  return Reason{
      fmt::format("it {} over its {}'s limit on {}{}{}", is_over_alone ? "is" : "would go", holder,
                  measure->words, thing->words, scope->words),
      is_over_alone ? Outlook::unknown : Outlook::waiting,
      std::string(measure->name.empty() ? thing->topic : measure->topic)};
}

std::string_view reason_topic_of(const Obstacle& obstacle) {
  if (obstacle.check == Check::reservation) return "reservation";
  if (obstacle.check == Check::license) return "license";
  if (obstacle.check == Check::partition_time) return "partition-time";
  if (obstacle.check <= Check::partition_access) return "access";
  if (obstacle.check != Check::accounting_limit) return "nodes";
  const std::string& subject = obstacle.subject;
  if (has_part(subject, "minutes")) return "minutes";
  const bool is_own_topic =
      subject == limit_on::running_jobs || has_word("billing cpu mem node time least", subject);
  return is_own_topic ? std::string_view(subject) : "gres";
}

}  // namespace

std::string_view to_text(Outlook outlook) {
  constexpr std::array phrases{"will never start", "may never start", "is held", "is waiting",
                               "has started"};
  return phrases.at(static_cast<std::size_t>(outlook));
}

bool Reason::is_for(const Obstacle& obstacle) const {
  return has_word(topics, reason_topic_of(obstacle));
}

std::optional<Reason> reason_named(std::string_view name) {
  for (const auto& [names, sentence, outlook, its_topics] : named_reasons) {
    if (has_word(names, name))
      return Reason{std::string(sentence), outlook, std::string(its_topics)};
  }
  return reason_of_limit({name});
}

}  // namespace spolicy
