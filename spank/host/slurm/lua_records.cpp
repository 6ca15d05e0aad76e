#include "spank/host/slurm/lua_records.hpp"

#include <cstdint>

#include "spank/host/slurm/libslurm.hpp"

namespace spolicy {
namespace {

using LuaTexts = std::initializer_list<std::pair<const char*, const char*>>;

LuaRecord lua_record(const char* name, Tres numbers, LuaTexts texts) {
  LuaRecord record{std::string(text_of(name)), std::move(numbers)};
  for (const auto& [field, text] : texts) {
    if (text != nullptr) record.texts.emplace(field, text);
  }
  return record;
}

void add_memory(LuaRecord& record, const std::string& prefix, std::uint64_t size) {
  if (size == NO_VAL64) return;
  record.numbers[prefix + ((size & MEM_PER_CPU) != 0 ? "cpu" : "node")] =
      static_cast<Count>(size & ~MEM_PER_CPU);
}

template <class Info>
LuaRecord lua_partition_of(const Info& it) {
  LuaRecord record = lua_record(it.name,
                                {{"default_time", it.default_time},
                                 {"flag_default", (it.flags & PART_FLAG_DEFAULT) != 0 ? 1 : 0},
                                 {"flags", it.flags},
                                 {"max_cpus_per_node", it.max_cpus_per_node},
                                 {"max_nodes", it.max_nodes},
                                 {"max_nodes_orig", it.max_nodes},
                                 {"max_oversubscribe", it.max_share},
                                 {"max_share", it.max_share},
                                 {"max_time", it.max_time},
                                 {"min_nodes", it.min_nodes},
                                 {"min_nodes_orig", it.min_nodes},
                                 {"priority_job_factor", it.priority_job_factor},
                                 {"priority_tier", it.priority_tier},
                                 {"state_up", it.state_up},
                                 {"total_cpus", it.total_cpus},
                                 {"total_nodes", it.total_nodes}},
                                {{"allow_accounts", it.allow_accounts},
                                 {"allow_alloc_nodes", it.allow_alloc_nodes},
                                 {"allow_groups", it.allow_groups},
                                 {"allow_qos", it.allow_qos},
                                 {"alternate", it.alternate},
                                 {"billing_weights_str", it.billing_weights_str},
                                 {"deny_accounts", it.deny_accounts},
                                 {"deny_qos", it.deny_qos},
                                 {"name", it.name},
                                 {"nodes", it.nodes},
                                 {"qos", it.qos_char}});
  // Slurm 23.02 added it.
  if constexpr (requires { it.max_cpus_per_socket; })
    record.numbers["max_cpus_per_socket"] = it.max_cpus_per_socket;
  add_memory(record, "def_mem_per_", it.def_mem_per_cpu);
  add_memory(record, "max_mem_per_", it.max_mem_per_cpu);
  return record;
}

// Who may use it is left out, since every user can read a snapshot.
LuaRecord lua_reservation(const reserve_info_t& it) {
  return lua_record(it.name,
                    {{"duration", (it.end_time - it.start_time) / 60},
                     {"end_time", it.end_time},
                     {"flags", static_cast<Count>(it.flags)},
                     {"node_cnt", it.node_cnt},
                     {"start_time", it.start_time}},
                    {{"features", it.features},
                     {"licenses", it.licenses},
                     {"node_list", it.node_list},
                     {"partition", it.partition}});
}

}  // namespace

LuaRecord lua_partition(const partition_info_t& partition) { return lua_partition_of(partition); }

LuaRecords lua_records_from(std::span<const partition_info_t> partitions,
                            std::span<const reserve_info_t> reservations) {
  LuaRecords records;
  for (const auto& each : partitions) records.partitions.push_back(lua_partition(each));
  for (const auto& each : reservations) records.reservations.push_back(lua_reservation(each));
  return records;
}

}  // namespace spolicy
