// Reads a partition from its fields, by the names that job_submit.lua has for them. Both gates do
// so.
#pragma once

#include <slurm/slurm.h>

#include <cstdint>
#include <optional>

#include "parser/values/text.hpp"
#include "spank/cluster/model/records.hpp"

namespace spolicy {

// Nothing unless one of the sizes is above 0.
inline std::optional<MemorySetting> memory_setting(std::optional<Count> per_cpu,
                                                   std::optional<Count> per_node) {
  if (per_cpu > 0) return MemorySetting{Mebibytes::of(*per_cpu), true};
  if (per_node > 0) return MemorySetting{Mebibytes::of(*per_node), false};
  return std::nullopt;
}

// `fields` is slurmctld's table or a LuaRecord. `it` comes with what Lua does not show: the
// defaults for GPUs, and the cluster's settings on memory, which the partition's own replace.
template <class Fields>
Partition partition_from_fields(const Fields& fields, Partition it) {
  const auto number = [&](const char* name) -> std::optional<Count> {
    const auto value = fields.number(name);
    return value && *value < NO_VAL ? std::optional(static_cast<Count>(*value)) : std::nullopt;
  };
  const auto minutes = [&](const char* name) -> std::optional<Minutes> {
    if (fields.number(name) == INFINITE) return Minutes::everything();
    const auto count = number(name);
    return count ? std::optional(Minutes::of(*count)) : std::nullopt;
  };
  const auto names = [&](const char* name) {
    const std::string text = fields.text(name).value_or("");
    const auto listed = split(text, ',');
    return equal_ignoring_case(text, "all") ? Names{} : Names(listed.begin(), listed.end());
  };
  const auto read_memory = [&](std::optional<MemorySetting>& setting, const char* per_cpu_name,
                               const char* per_node_name) {
    const auto per_cpu = number(per_cpu_name);
    const auto per_node = number(per_node_name);
    if (fields.number(per_cpu_name) || per_node > 0) setting = memory_setting(per_cpu, per_node);
  };
  const auto flags = static_cast<std::uint64_t>(number("flags").value_or(0));

  it.name = fields.text("name").value_or("");
  it.node_list = fields.text("nodes").value_or("");
  it.is_up = number("state_up") == PARTITION_UP;
  it.is_hidden = (flags & PART_FLAG_HIDDEN) != 0;
  it.is_exclusive = number("max_share") == 0;
  it.is_for_root = (flags & PART_FLAG_ROOT_ONLY) != 0;
  it.needs_reservation = (flags & PART_FLAG_REQ_RESV) != 0;
  // Default, Hidden, DisableRootJobs, RootOnly, ReqResv, LLN, ExclusiveUser, PowerDownOnIdle and
  // ExclusiveTopo, and the bits that slurmctld uses for itself.
  constexpr std::uint64_t covered_flags = 0xf'ffff;
  it.has_other_flags = (flags & ~covered_flags) != 0;
  it.total_nodes = number("total_nodes").value_or(0);
  it.total_cpus = number("total_cpus").value_or(0);
  it.max_time = minutes("max_time").value_or(Minutes::everything());
  it.default_time = minutes("default_time");
  it.min_nodes = number("min_nodes").value_or(0);
  it.max_nodes = number("max_nodes");
  it.max_cpus_per_node = number("max_cpus_per_node");
  read_memory(it.default_memory, "def_mem_per_cpu", "def_mem_per_node");
  read_memory(it.max_memory, "max_mem_per_cpu", "max_mem_per_node");
  it.has_zero_memory_per_cpu = it.has_zero_memory_per_cpu || number("def_mem_per_cpu") == 0;
  it.accounts = {names("allow_accounts"), names("deny_accounts")};
  it.qos = {names("allow_qos"), names("deny_qos")};
  it.groups = names("allow_groups");
  it.own_qos = fields.text("qos");
  if (it.own_qos == "") it.own_qos.reset();
  return it;
}

}  // namespace spolicy
