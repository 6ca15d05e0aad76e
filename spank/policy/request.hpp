// What one component asks for, computed from every spelling that bears on it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "parser/submission.hpp"
#include "spank/policy/site.hpp"
#include "spank/policy/value.hpp"

namespace spolicy {

// A job with a range of nodes (-N 2-8) is judged at each end.
enum class RangeEnd : std::uint8_t { least, most };

struct Layout;

// A number that is left to the scheduler counts as the least that it can be. A share that does not
// divide evenly is rounded up.
struct Request {
  const Component& component;
  Command command;
  Release release;
  RangeEnd end;
  // Asks about the job's partition. It costs a look-up and may throw, so it is called only when
  // the answer needs it.
  std::function<std::optional<Value>(Question)> partition;
  mutable std::shared_ptr<const Layout> layout;  // Kept by lay_out, since most facts need it.
};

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
Count gres_count(const Request& request, std::string_view name);
Count license_count(const Request& request, std::string_view name);

std::optional<Mebibytes> mem_per_node(const Request& request);
std::optional<Mebibytes> mem_per_cpu(const Request& request);
std::optional<Mebibytes> mem_per_gpu(const Request& request);

std::optional<Count> array_size(const Request& request);
std::optional<Count> array_throttle(const Request& request);

}  // namespace spolicy
