#include "spank/host/slurm/cluster_answers.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/system/this_host.hpp"

namespace spolicy {
namespace {

template <class Held>
Answer answer_if_set(const std::optional<Held>& value) {
  return value ? Answer(Value(*value)) : Absent{};
}

template <class Held>
Answer answer_unless_empty(Held value) {
  return value.empty() ? Answer(Absent{}) : Value(std::move(value));
}

Answer default_memory(const Partition& partition, bool per_cpu) {
  const auto& memory = partition.default_memory;
  return memory && memory->per_cpu == per_cpu ? Answer(memory->size) : Absent{};
}

Answer memory_of(const NodeSize& node) { return node.memory ? Answer(*node.memory) : Unknown{}; }

// A job may list several reservations; the first one gives it its partition. One that is not
// listed may be hidden by PrivateData.
Answer partition_of_reservation(Cluster& cluster, std::string_view names) {
  const auto& all = cluster.reservations().reservations;
  const auto found = std::ranges::find(all, names.substr(0, names.find(',')), &Reservation::name);
  return found == all.end() ? Unknown{} : answer_if_set(found->partition);
}

Answer partition_answer(Cluster& records, Question question, std::string_view name) {
  using enum Question;
  const Partition* found = records.partition(name);
  if (found == nullptr) {
    return question == cpus_per_node || question == mem_per_node ? Answer(Unknown{}) : Absent{};
  }
  const Partition& it = *found;
  // clang-format off
  switch (question) {
    case max_time: return Value(it.max_time);
    case default_time: return answer_if_set(it.default_time);
    case max_nodes: return answer_if_set(it.max_nodes);
    case def_mem_per_cpu: return default_memory(it, true);
    case def_mem_per_node: return default_memory(it, false);
    case def_mem_per_gpu: return answer_if_set(it.def_mem_per_gpu);
    case def_cpus_per_gpu: return answer_if_set(it.def_cpus_per_gpu);
    case cpus_per_node: return Value(records.node_sizes(it).smallest.cpus);
    case mem_per_node: return memory_of(records.node_sizes(it).smallest);
    case allow_qos: return answer_unless_empty(it.qos.allowed);
    case allow_accounts: return answer_unless_empty(it.accounts.allowed);
    default: return Absent{};
  }
  // clang-format on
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
  return answer_or_why_not([&]() -> Answer {
    if (is_of_partition(question)) return partition_answer(cluster, question, key);
    if (question == Question::cluster) return answer_unless_empty(cluster.settings().name);
    if (question == Question::default_partition)
      return answer_if_set(cluster.partitions().default_name);
    if (question == Question::reservation_partition) return partition_of_reservation(cluster, key);
    // Without the accounting database, no user has a default. With it, the default depends on the
    // job, so the facts work it out from the user's record.
    const bool of_user = source_of(question) == AnswerSource::accounting;
    return of_user && cluster.settings().has_accounting ? Answer(Unknown{}) : Absent{};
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
