// What one component asks for: nodes, CPUs, GPUs, memory and time, whichever options it uses.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "parser/model/submission.hpp"
#include "spank/cluster/request/amounts.hpp"
#include "spank/cluster/request/task_layout.hpp"

namespace spolicy {

// A job with a range of nodes (-N 2-8) is judged at each end.
enum class RangeEnd : std::uint8_t { least, most };

// What a request falls back on where its options say nothing.
enum class PartitionSetting : std::uint8_t {
  max_time,
  default_time,
  def_mem_per_cpu,
  def_mem_per_node,
  def_mem_per_gpu,
  def_cpus_per_gpu,
  cpus_per_node,  // Of the partition's smallest node, as is the next.
  mem_per_node,
  // Of its largest node. These only raise the number of nodes, so a result stands without them.
  most_cpus,
  most_gpus,
  most_memory,  // A count of MiB. There is none if jobs may share memory.
  max_mem_per_cpu,
};
using SettingValue = std::variant<Count, Minutes, Mebibytes>;

// Where the scheduler chooses a number, the functions below give the least that it can choose. A
// share that does not divide evenly is rounded up.
struct Request {
  const Amounts& asked;
  Command command;
  Release release;
  RangeEnd end;
  // A setting of the job's partition. It may cost a look-up, so it is called only when needed.
  // If it cannot learn the setting it gives nothing, and its owner must then discard the result.
  std::function<std::optional<SettingValue>(PartitionSetting)> partition;
  mutable std::optional<TaskLayout> layout;  // Cached by lay_out, since most facts need it.
};

template <class Held>
std::optional<Held> ask_partition(const Request& request, PartitionSetting setting) {
  const auto value = request.partition ? request.partition(setting) : std::nullopt;
  const Held* held = value ? std::get_if<Held>(&*value) : nullptr;
  return held == nullptr ? std::nullopt : std::optional(*held);
}

std::optional<Minutes> time_limit(const Request& request);

Count nodes(const Request& request);
// The upper end of a range of nodes, or else nodes().
Count max_nodes(const Request& request);
Count ntasks(const Request& request);
Count cpus(const Request& request);
Count cpus_per_node(const Request& request);
// The same two, with the CPUs that Slurm adds to a job that asks for more than MaxMemPerCPU.
Count cpus_allocated(const Request& request);
Count cpus_allocated_per_node(const Request& request);

Count gpus(const Request& request);
Count gpus_per_node(const Request& request);
Count untyped_gpus(const Request& request);
std::vector<std::string> gpu_types(const Request& request);
std::optional<Count> cpus_per_gpu(const Request& request);
// Per node, as --gres counts.
Count gres_count(const Request& request, const Component& component, std::string_view name);
Count license_count(const Request& request, const Component& component, std::string_view name);

std::optional<Mebibytes> mem_per_node(const Request& request);
std::optional<Mebibytes> mem_per_cpu(const Request& request);
std::optional<Mebibytes> mem_per_gpu(const Request& request);

// From the value of --array.
std::optional<Count> array_size(std::string_view indexes);
bool array_has_index(std::string_view indexes, Count index);
std::optional<Count> array_throttle(std::string_view indexes);

}  // namespace spolicy
