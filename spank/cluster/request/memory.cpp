// The memory that a request takes, in whichever unit it was asked.
#include <array>
#include <span>

#include "parser/values/arithmetic.hpp"
#include "spank/cluster/request/request.hpp"

namespace spolicy {
namespace {

// Memory is asked for per GPU, per CPU or per node.
struct MemoryUnit {
  std::optional<Mebibytes> Amounts::*asked;
  PartitionSetting partition_default;
  Count (*in_job)(const Request&);
  Count (*per_node)(const Request&);
};

constexpr MemoryUnit for_each_gpu{&Amounts::mem_per_gpu, PartitionSetting::def_mem_per_gpu, gpus,
                                  gpus_per_node};
constexpr MemoryUnit for_each_cpu{&Amounts::mem_per_cpu, PartitionSetting::def_mem_per_cpu, cpus,
                                  cpus_per_node};
constexpr MemoryUnit for_each_node{&Amounts::mem_per_node, PartitionSetting::def_mem_per_node,
                                   nodes, [](const Request&) { return Count{1}; }};

struct AskedMemory {
  Mebibytes size;
  const MemoryUnit* unit;
};

// Memory for other resources comes on top of that for GPUs, and replaces any other request.
Mebibytes mem_for_all_gres(const Request& request) {
  const Amounts& asked = request.asked;
  Count sum = saturating_product(gpus_per_node(request),
                                 asked.mem_per_gpu.value_or(Mebibytes::of(0)).count);
  for (const auto& [gres, each] : asked.mem_per_gres) {
    sum = saturating_sum(sum, saturating_product(on_each_node({gres}, lay_out(request)), each));
  }
  return Mebibytes::of(sum);
}

std::optional<AskedMemory> asked_memory(const Request& request) {
  if (!request.asked.mem_per_gres.empty()) return {{mem_for_all_gres(request), &for_each_node}};
  static constexpr std::array all_units{&for_each_gpu, &for_each_cpu, &for_each_node};
  const auto units = std::span(all_units).subspan(gpus(request) > 0 ? 0 : 1);
  for (const auto* unit : units) {
    if (const auto size = request.asked.*unit->asked) return {{*size, unit}};
  }
  for (const auto* unit : units) {
    const auto size = ask_partition<Mebibytes>(request, unit->partition_default);
    if (size && size->count > 0) return {{*size, unit}};
  }
  const auto whole_node = ask_partition<Mebibytes>(request, PartitionSetting::mem_per_node);
  if (!whole_node) return std::nullopt;
  return {{*whole_node, &for_each_node}};
}

// The job's whole memory, shared among its CPUs or its GPUs.
std::optional<Mebibytes> memory_share(const Request& request, const MemoryUnit& unit) {
  const auto asked = asked_memory(request);
  if (!asked) return std::nullopt;
  if (asked->size.unlimited || asked->unit == &unit) return asked->size;
  const Count whole = saturating_product(asked->size.count, asked->unit->in_job(request));
  return Mebibytes::of(largest_share(whole, unit.in_job(request)));
}

}  // namespace

std::optional<Mebibytes> mem_per_node(const Request& request) {
  const auto asked = asked_memory(request);
  if (!asked) return std::nullopt;
  if (asked->size.unlimited) return asked->size;
  return Mebibytes::of(saturating_product(asked->size.count, asked->unit->per_node(request)));
}

std::optional<Mebibytes> mem_per_cpu(const Request& request) {
  return memory_share(request, for_each_cpu);
}

std::optional<Mebibytes> mem_per_gpu(const Request& request) {
  if (gpus(request) == 0) return std::nullopt;
  return memory_share(request, for_each_gpu);
}

}  // namespace spolicy
