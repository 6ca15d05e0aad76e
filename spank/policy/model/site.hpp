// Everything that a policy learns from outside the job: the user, the host and the controller.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "parser/model/path_state.hpp"
#include "spank/policy/model/value.hpp"

namespace spolicy {

// The questions are in the order of their domains, below. Each comment gives the type of the
// answer, and then the question's key if it takes one.
// NOLINTNEXTLINE(cert-int09-c): the gap before can_run is for the settings of a partition.
enum class Question : std::uint8_t {
  uid,        // count
  host,       // text, without the domain
  os,         // text
  workdir,    // text: the current directory
  today,      // date
  in_job,     // flag
  env,        // text; the variable
  env_names,  // list: the names of all variables

  user,  // text
  // list; nothing, or names on separate lines. With names, one of those that the user is in is
  // enough, and the other groups may be left out.
  groups,
  listed_groups,  // The same, as the user database has them now.
  group,          // text: the primary group

  cluster,                // text: the local cluster's name
  default_partition,      // text
  reservation_partition,  // text; the reservation

  default_account,  // text
  default_qos,      // text

  node_extra,      // text
  node_extra_key,  // text; the key in the node's JSON
  node_features,   // list

  // Each question of the last two domains stands for a row in the table of facts, and has a name
  // here only if other code asks it. The table gives numbers to the rest, from the last name on.
  max_time,
  default_time,
  def_mem_per_cpu,
  def_mem_per_node,
  def_mem_per_gpu,
  def_cpus_per_gpu,
  cpus_per_node,
  mem_per_node,
  other_of_partition,

  can_run = 128,
  largest_cpus,
  largest_mem,
  largest_gpus,
  time_until_maintenance,
  maintenance_start,
  in_maintenance_until,
  user_accounts,
  user_qos,
  user_partitions,
  qos_max_time,
  other_of_cluster,
};

// What a question is about, and so who holds the answer.
enum class Domain : std::uint8_t {
  process,        // The submitting process and its host.
  user_database,  // Often a directory server.
  cluster,        // The controller, as for the four below.
  accounting,
  submit_node,
  partition,        // The key names the partition.
  cluster_records,  // The answer depends on the job. The key is its partition, if it names one.
};

constexpr Domain domain_of(Question question) {
  if (question < Question::user) return Domain::process;
  if (question < Question::cluster) return Domain::user_database;
  if (question < Question::default_account) return Domain::cluster;
  if (question < Question::node_extra) return Domain::accounting;
  if (question < Question::max_time) return Domain::submit_node;
  return question < Question::can_run ? Domain::partition : Domain::cluster_records;
}

constexpr bool is_of_partition(Question question) {
  return domain_of(question) == Domain::partition;
}

// Whether only the controller can answer it, which costs a command one request.
constexpr bool is_for_controller(Question question) {
  return domain_of(question) >= Domain::cluster;
}

constexpr bool is_in_snapshot(Question question) {
  return is_for_controller(question) && domain_of(question) != Domain::submit_node;
}

constexpr bool is_of_largest_node(Question question) {
  return question >= Question::largest_cpus && question <= Question::largest_gpus;
}

class Cluster;

// There is no such thing: the host is not a node, or the partition sets no default.
struct Absent {};
// This gate cannot find out. A rule that needs the answer is left unjudged, which is not a fault.
struct Unknown {};
// The look-up failed. A rule that needs the answer has a fault, and on_error decides.
struct Failure {
  std::string reason;
};
// For Domain::cluster_records: the asker is to work the answer out from these.
struct FromRecords {
  Cluster* cluster;
};
using Answer = std::variant<Absent, Unknown, Failure, Value, FromRecords>;

// Text for a value, and nothing for any other answer.
std::optional<std::string> text_in_answer(const Answer& answer);

class AnswerSource {
 public:
  AnswerSource() = default;
  AnswerSource(const AnswerSource&) = delete;
  AnswerSource& operator=(const AnswerSource&) = delete;
  virtual ~AnswerSource() = default;
  // Unknown passes the question on to the next source.
  virtual Answer ask(Question question, std::string_view key) = 0;
  // Whether it has the answer already, so that asking costs no look-up.
  [[nodiscard]] virtual bool is_cached(Question /*question*/, std::string_view /*key*/) const {
    return false;
  }
  // For the lints. Nothing if it cannot be learnt quickly.
  virtual std::optional<PathState> path_state(const std::string& /*absolute_path*/) { return {}; }
  // A gate calls it before it refuses a job for the user's groups, and then decides again.
  virtual void recheck_groups() {}
  // The same, before any refusal. Says whether an answer came from a snapshot, and may now change.
  virtual bool recheck_cluster() { return false; }
  // Why a snapshot was needed and could not be used.
  [[nodiscard]] virtual std::optional<std::string> snapshot_problem() const { return {}; }
};

// A list of sources. Each method goes to them in the order in which they were added.
class Site {
 public:
  // These two borrow the sources.
  void add(AnswerSource& source) { sources_.push_back(&source); }
  void add_sources_of(const Site& other);
  void add_function(std::function<Answer(Question, std::string_view key)> ask);
  template <class Source, class... Arguments>
  void emplace(Arguments&&... arguments) {
    add(*owned_.emplace_back(std::make_unique<Source>(std::forward<Arguments>(arguments)...)));
  }

  // One decision asks each question at most once, and only if its outcome depends on the answer.
  Answer ask(Question question, std::string_view key);
  [[nodiscard]] bool is_cached(Question question, std::string_view key) const;
  // Null unless the answer is FromRecords.
  Cluster* cluster(Question question);
  std::optional<PathState> path_state(const std::string& absolute_path);
  void recheck_groups();
  bool recheck_cluster();
  [[nodiscard]] std::optional<std::string> snapshot_problem() const;

 private:
  std::vector<AnswerSource*> sources_;
  std::vector<std::unique_ptr<AnswerSource>> owned_;
};

}  // namespace spolicy
