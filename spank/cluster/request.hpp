// What one component asks for, computed from every spelling that bears on it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <variant>

#include "parser/model/submission.hpp"
#include "spank/cluster/amounts.hpp"
#include "spank/cluster/task_layout.hpp"
#include "spank/policy/model/site.hpp"
#include "spank/policy/model/value.hpp"

namespace spolicy {

// A job with a range of nodes (-N 2-8) is judged at each end.
enum class RangeEnd : std::uint8_t { least, most };

// A number that is left to the scheduler counts as the least that it can be. A share that does not
// divide evenly is rounded up.
struct Request {
  const Amounts& asked;
  Command command;
  Release release;
  RangeEnd end;
  // Asks about the job's partition. It costs a look-up and may throw, so it is called only when
  // the answer needs it.
  std::function<std::optional<Value>(Question)> partition;
  mutable std::optional<TaskLayout> layout;  // Kept by lay_out, since most facts need it.
};

template <class Answer>
std::optional<Answer> ask_partition(const Request& request, Question question) {
  const auto value = request.partition ? request.partition(question) : std::nullopt;
  const Answer* answer = value ? std::get_if<Answer>(&*value) : nullptr;
  return answer == nullptr ? std::nullopt : std::optional(*answer);
}

std::optional<Minutes> time_limit(const Request& request);

Count nodes(const Request& request);
Count ntasks(const Request& request);
Count cpus(const Request& request);
Count cpus_per_node(const Request& request);

Count gpus(const Request& request);
Count gpus_per_node(const Request& request);
Count untyped_gpus(const Request& request);
List gpu_types(const Request& request);
std::optional<Count> cpus_per_gpu(const Request& request);
// Per node, as --gres counts.
Count gres_count(const Request& request, const Component& component, std::string_view name);
Count license_count(const Request& request, const Component& component, std::string_view name);

std::optional<Mebibytes> mem_per_node(const Request& request);
std::optional<Mebibytes> mem_per_cpu(const Request& request);
std::optional<Mebibytes> mem_per_gpu(const Request& request);

// From the value of --array.
std::optional<Count> array_size(std::string_view indexes);
std::optional<Count> array_throttle(std::string_view indexes);

}  // namespace spolicy
