#include "spank/host/slurm/cluster_answers.hpp"

#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>

#include "parser/values/text.hpp"
#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/slurm/private_symbols.hpp"
#include "spank/host/system/this_host.hpp"

namespace spolicy {
namespace {

const slurm_conf_t& configuration(ControllerRecords& records) {
  return loaded_slurm_conf(records.libslurm());
}

Answer text_answer(const char* text) {
  if (text == nullptr || *text == '\0') return Absent{};
  return Value{std::string(text)};
}

Answer list_answer(const char* text) {
  if (text == nullptr || *text == '\0') return Absent{};
  const auto names = split(text, ',');
  return Value{spolicy::List(names.begin(), names.end())};
}

Answer allowed_answer(const char* text) {
  return text != nullptr && equal_ignoring_case(text, "all") ? Absent{} : list_answer(text);
}

Answer time_answer(std::uint32_t minutes) {
  if (minutes == NO_VAL) return Absent{};
  return Value{minutes == INFINITE ? Minutes::everything() : Minutes::of(minutes)};
}

// One field holds DefMemPerCPU or DefMemPerNode, and a partition's hides the cluster's.
Answer default_memory(ControllerRecords& records, const partition_info_t& partition, bool per_cpu) {
  const std::uint64_t field = partition.def_mem_per_cpu != 0
                                  ? partition.def_mem_per_cpu
                                  : configuration(records).def_mem_per_cpu;
  const std::uint64_t size = field & ~MEM_PER_CPU;
  if (size == 0 || ((field & MEM_PER_CPU) != 0) != per_cpu) return Absent{};
  return Value{Mebibytes::of(static_cast<Count>(size))};
}

std::optional<Count> gpu_default(ControllerRecords& records, const partition_info_t& partition,
                                 std::uint16_t type) {
  void* libslurm = records.libslurm();
  for (auto* list : {partition.job_defaults_list, configuration(records).job_defaults_list}) {
    if (list == nullptr) continue;
    std::optional<Count> found;
    auto* iterator = SLURM_API(libslurm, slurm_list_iterator_create)(list);
    while (const void* item = SLURM_API(libslurm, slurm_list_next)(iterator)) {
      const auto* entry = static_cast<const job_defaults_t*>(item);
      if (entry->type == type) found = static_cast<Count>(entry->value);
    }
    SLURM_API(libslurm, slurm_list_iterator_destroy)(iterator);
    if (found) return found;
  }
  return std::nullopt;
}

Value usable_cpus(const node_info_t& node) { return Count{node.cpus_efctv}; }

Value usable_memory(const node_info_t& node) {
  return Mebibytes::of(static_cast<Count>(node.real_memory - node.mem_spec_limit));
}

// The controller sends a record without a name for a FUTURE node and, in 22.05, for a cloud node
// that is powered down. Where there is one dynamic node, others of any size may join.
bool leaves_size_unknown(const node_info_t& node) {
  return node.name == nullptr || (node.node_state & NODE_STATE_DYNAMIC_NORM) != 0;
}

Answer count_answer(std::optional<Count> count) {
  if (!count) return Absent{};
  return Value{*count};
}

Answer size_answer(std::optional<Count> size) {
  if (!size) return Absent{};
  return Value{Mebibytes::of(*size)};
}

template <class Record>
const Record* record_named(std::span<const Record> all, std::string_view name) {
  const auto found = std::find_if(all.begin(), all.end(), [name](const Record& record) {
    return record.name != nullptr && record.name == name;
  });
  return found == all.end() ? nullptr : &*found;
}

Answer smallest_node(ControllerRecords& records, std::string_view name,
                     Value (*size)(const node_info_t&)) {
  const partition_info_t* partition = record_named(records.partitions(), name);
  if (partition == nullptr || partition->node_inx == nullptr) return Unknown{};
  std::optional<Value> least;
  // Pairs of first and last index, ended by -1.
  for (const std::int32_t* range = partition->node_inx; range[0] >= 0; range += 2) {
    const auto nodes = records.nodes();
    const auto last = static_cast<std::size_t>(range[1]);
    for (auto index = static_cast<std::size_t>(range[0]); index <= last; ++index) {
      if (index >= nodes.size() || leaves_size_unknown(nodes[index])) return Unknown{};
      if (!least || size(nodes[index]) < *least) least = size(nodes[index]);
    }
  }
  return least ? Answer{*least} : Unknown{};
}

// Without the accounting database, no user has a default. A command does not ask that database.
Answer user_default(ControllerRecords& records) {
  const char* type = configuration(records).accounting_storage_type;
  return uses_slurmdbd(type != nullptr ? type : "") ? Answer{Unknown{}} : Absent{};
}

Answer default_partition_name(ControllerRecords& records) {
  for (const partition_info_t& partition : records.partitions()) {
    if ((partition.flags & PART_FLAG_DEFAULT) != 0) return text_answer(partition.name);
  }
  return Absent{};
}

// A job may list several reservations; the first one gives it its partition. One that is not
// listed may be hidden by PrivateData.
Answer partition_of_reservation(ControllerRecords& records, std::string_view names) {
  const auto* found = record_named(records.reservations(), names.substr(0, names.find(',')));
  return found == nullptr ? Unknown{} : text_answer(found->partition);
}

Answer member_of_json(const char* text, std::string_view key) {
  if (text == nullptr) return Absent{};
  const auto json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  const auto member = json.find(std::string(key));
  if (member == json.end() || member->is_null()) return Absent{};
  return Value{member->is_string() ? member->get<std::string>() : member->dump()};
}

// Absent if there is no such partition.
template <class Read>
Answer of_partition(ControllerRecords& records, std::string_view name, const Read& read) {
  const partition_info_t* partition = record_named(records.partitions(), name);
  return partition != nullptr ? read(*partition) : Absent{};
}

// Absent if this host is not a node.
template <class Read>
Answer of_this_node(ControllerRecords& records, const Read& read) {
  Answer host = short_host_name();
  if (!std::holds_alternative<Value>(host)) return host;
  const node_info_t* node = records.node_of_host(to_text(std::get<Value>(host)));
  return node != nullptr ? read(*node) : Absent{};
}

}  // namespace

Answer ask_cluster(ControllerRecords& records, Question question, std::string_view key) try {
  using enum Question;
  const auto partition = [&](const auto& read) { return of_partition(records, key, read); };
  const auto node = [&](const auto& read) { return of_this_node(records, read); };
  switch (question) {
    case cluster:
      return text_answer(configuration(records).cluster_name);
    case default_partition:
      return default_partition_name(records);
    case reservation_partition:
      return partition_of_reservation(records, key);
    case max_time:
      return partition([](auto& it) { return time_answer(it.max_time); });
    case default_time:
      return partition([](auto& it) { return time_answer(it.default_time); });
    case max_nodes:
      return partition([](auto& it) {
        return it.max_nodes == INFINITE ? Absent{} : count_answer(it.max_nodes);
      });
    case def_mem_per_cpu:
    case def_mem_per_node:
      return partition(
          [&](auto& it) { return default_memory(records, it, question == def_mem_per_cpu); });
    case def_mem_per_gpu:
      return partition(
          [&](auto& it) { return size_answer(gpu_default(records, it, JOB_DEF_MEM_PER_GPU)); });
    case def_cpus_per_gpu:
      return partition(
          [&](auto& it) { return count_answer(gpu_default(records, it, JOB_DEF_CPU_PER_GPU)); });
    case Question::cpus_per_node:
      return smallest_node(records, key, usable_cpus);
    case Question::mem_per_node:
      return smallest_node(records, key, usable_memory);
    case allow_qos:
      return partition([](auto& it) { return allowed_answer(it.allow_qos); });
    case allow_accounts:
      return partition([](auto& it) { return allowed_answer(it.allow_accounts); });
    case node_extra:
      return node([](auto& it) { return text_answer(it.extra); });
    case node_extra_key:
      return node([key](auto& it) { return member_of_json(it.extra, key); });
    case node_features:
      return node([](auto& it) { return list_answer(it.features); });
    case default_account:
    case default_qos:
      return user_default(records);
      // clang-format off
    case user: case uid: case groups: case host: case os: case workdir: case today: case in_job:
    case env:
      break;
      // clang-format on
  }
  return Absent{};
} catch (const HiddenByController&) {
  return Unknown{};
} catch (const std::runtime_error& error) {
  return Failure{error.what()};
}

bool uses_slurmdbd(std::string_view storage_type) { return storage_type.ends_with("slurmdbd"); }

bool needs_no_request(const ControllerRecords& records, Question question) {
  if (question == Question::cluster || source_of(question) == AnswerSource::accounting) return true;
  const bool needs_nodes =
      question == Question::cpus_per_node || question == Question::mem_per_node;
  const bool in_partition_list =
      question == Question::default_partition || is_of_partition(question);
  return in_partition_list && !needs_nodes && records.has_partitions();
}

}  // namespace spolicy
