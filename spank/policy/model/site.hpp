// Everything that a policy learns from outside the job: the user, the host and the controller.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "parser/model/path_state.hpp"
#include "spank/policy/model/value.hpp"

namespace spolicy {

// Each comment gives the type of the answer, and then the question's key if it takes one.
enum class Question : std::uint8_t {
  user,  // text
  uid,   // count
  // list; nothing, or names on separate lines. With names, one of those that the user is in is
  // enough, and the other groups may be left out.
  groups,
  group,                  // text: the primary group
  listed_groups,          // The same, as the user database has them now.
  host,                   // text, without the domain
  os,                     // text
  workdir,                // text: the current directory
  today,                  // date
  in_job,                 // flag
  env,                    // text; the variable
  env_names,              // list: the names of all variables
  cluster,                // text: the local cluster's name
  default_partition,      // text
  reservation_partition,  // text; the reservation
  default_account,        // text
  default_qos,            // text
  max_time,               // time; the partition
  default_time,           // time; the partition
  max_nodes,              // count; the partition
  def_mem_per_cpu,        // size; the partition
  def_mem_per_node,       // size; the partition
  def_mem_per_gpu,        // size; the partition
  def_cpus_per_gpu,       // count; the partition
  cpus_per_node,          // count, of the smallest node; the partition
  mem_per_node,           // size, of the smallest node; the partition
  allow_qos,              // list, absent if all are allowed; the partition
  allow_accounts,         // list, absent if all are allowed; the partition
  node_extra,             // text
  node_extra_key,         // text; the key in the node's JSON
  node_features,          // list
  // These are worked out from Site::cluster(). A Site answers one itself only where it is stated.
  // The key is the job's partition, if it names one.
  can_run,
  largest_cpus,
  largest_mem,
  largest_gpus,
  gpu_types,
  features,
  time_until_maintenance,
  maintenance_start,
  in_maintenance_until,
  user_accounts,
  user_qos,
  user_partitions,
  qos_max_time,
};

// Who holds the answer to a question.
enum class AnswerSource : std::uint8_t {
  process,        // The submitting process and its host.
  user_database,  // Often a directory server.
  cluster,        // The controller, as for the four below.
  accounting,
  partition,  // The question's key names the partition.
  submit_node,
  cluster_records,
};

constexpr AnswerSource source_of(Question question) {
  using enum Question;
  // clang-format off
  switch (question) {
    case uid: case host: case os: case workdir: case today: case in_job: case env: case env_names:
      return AnswerSource::process;
    case user: case group: case groups: case listed_groups:
      return AnswerSource::user_database;
    case cluster: case default_partition: case reservation_partition:
      return AnswerSource::cluster;
    case default_account: case default_qos:
      return AnswerSource::accounting;
    case max_time: case default_time: case max_nodes: case def_mem_per_cpu: case def_mem_per_node:
    case def_mem_per_gpu: case def_cpus_per_gpu: case cpus_per_node: case mem_per_node:
    case allow_qos: case allow_accounts:
      return AnswerSource::partition;
    case node_extra: case node_extra_key: case node_features:
      return AnswerSource::submit_node;
    case can_run: case largest_cpus: case largest_mem: case largest_gpus: case gpu_types:
    case features: case time_until_maintenance: case maintenance_start: case in_maintenance_until:
    case user_accounts: case user_qos: case user_partitions: case qos_max_time:
      return AnswerSource::cluster_records;
  }
  // clang-format on
  __builtin_unreachable();
}

constexpr bool is_of_partition(Question question) {
  return source_of(question) == AnswerSource::partition;
}

// Whether only the controller can answer it, which costs a command one request.
constexpr bool is_for_controller(Question question) {
  const AnswerSource source = source_of(question);
  return source != AnswerSource::process && source != AnswerSource::user_database;
}

// There is no such thing: the host is not a node, or the partition sets no default.
struct Absent {};
// This gate cannot find out. A rule that needs the answer is left unjudged, which is not a fault.
struct Unknown {};
// The look-up failed. A rule that needs the answer has a fault, and on_error decides.
struct Failure {
  std::string reason;
};
using Answer = std::variant<Absent, Unknown, Failure, Value>;

class Cluster;

class Site {
 public:
  Site() = default;
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  virtual ~Site() = default;
  // One decision asks each question at most once, and only if its outcome depends on the answer.
  virtual Answer ask(Question question, std::string_view key) = 0;
  // Whether the answer is known already, so that asking costs no look-up.
  [[nodiscard]] virtual bool is_cached(Question /*question*/, std::string_view /*key*/) const {
    return false;
  }
  // The records to work out the answer from. Null if the answer is the one that ask() gives.
  virtual Cluster* cluster(Question /*question*/) { return nullptr; }
  // For the lints. Nothing if it cannot be learnt quickly.
  virtual std::optional<PathState> path_state(const std::string& /*absolute_path*/) { return {}; }
  // A gate calls it before it refuses a job for the user's groups, and then decides again.
  virtual void recheck_groups() {}
  // The same, before any refusal. Says whether an answer came from a snapshot, and may now change.
  virtual bool recheck_cluster() { return false; }
};

}  // namespace spolicy
