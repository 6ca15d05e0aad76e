#include "spank/host/slurm/cluster_answers.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/system/this_host.hpp"
#include "spank/policy/facts/fact_table.hpp"

namespace spolicy {
namespace {

Answer answer_if_set(const std::optional<std::string>& text) {
  return text ? Answer(Value(*text)) : Absent{};
}

template <class Held>
Answer answer_unless_empty(Held value) {
  return value.empty() ? Answer(Absent{}) : Value(std::move(value));
}

// A list of several gives the job no partition. One that is not found may be hidden by PrivateData.
Answer partition_of_reservation(Cluster& cluster, std::string_view name) {
  if (name.find(',') != std::string_view::npos) return Absent{};
  const auto& all = cluster.reservations().reservations;
  const auto found = std::ranges::find(all, name, &Reservation::name);
  return found == all.end() ? Unknown{} : answer_if_set(found->partition);
}

Answer partition_answer(Cluster& records, Question question, std::string_view name) {
  if (const Partition* partition = records.partition(name)) {
    return row_that_answers(question)->source.of_partition(records, *partition);
  }
  const bool of_nodes = question == Question::cpus_per_node || question == Question::mem_per_node;
  return of_nodes ? Answer(Unknown{}) : Absent{};
}

Answer member_of_json(const char* text, std::string_view key) {
  if (text == nullptr) return Absent{};
  const auto json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  const auto member = json.find(std::string(key));
  if (member == json.end() || member->is_null()) return Absent{};
  return Value{member->is_string() ? member->get<std::string>() : member->dump()};
}

template <class Ask>
Answer answer_or_why_not(const Ask& ask) try {
  return ask();
} catch (const NotKnown&) {
  return Unknown{};
} catch (const std::runtime_error& error) {
  return Failure{error.what()};
}

}  // namespace

Answer ask_cluster(Cluster& cluster, Question question, std::string_view key) {
  if (!is_in_snapshot(question)) return Unknown{};
  if (domain_of(question) == Domain::cluster_records) return FromRecords{&cluster};
  return answer_or_why_not([&]() -> Answer {
    if (is_of_partition(question)) return partition_answer(cluster, question, key);
    if (question == Question::cluster) return answer_unless_empty(cluster.settings().name);
    if (question == Question::default_partition)
      return answer_if_set(cluster.partitions().default_name);
    if (question == Question::reservation_partition) return partition_of_reservation(cluster, key);
    // Without the accounting database, no user has a default. With it, the default depends on the
    // job, so the facts work it out from the user's record.
    return cluster.settings().has_accounting ? Answer(Unknown{}) : Absent{};
  });
}

Answer ask_submit_node(ControllerRecords& records, Question question, std::string_view key) {
  return answer_or_why_not([&]() -> Answer {
    Answer host = short_host_name();
    if (!std::holds_alternative<Value>(host)) return host;
    const node_info_t* node = records.node_of_host(to_text(std::get<Value>(host)));
    if (node == nullptr) return Absent{};
    if (question == Question::node_extra_key) return member_of_json(node->extra, key);
    if (question == Question::node_features) return answer_unless_empty(names_of(node->features));
    return answer_unless_empty(std::string(text_of(node->extra)));
  });
}

}  // namespace spolicy
