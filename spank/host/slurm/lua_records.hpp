// Partitions and reservations as job_submit.lua sees them.
#pragma once

#include <slurm/slurm.h>

#include <span>

#include "spank/cluster/model/records.hpp"

namespace spolicy {

LuaRecord lua_partition(const partition_info_t& partition);
LuaRecords lua_records_from(std::span<const partition_info_t> partitions,
                            std::span<const reserve_info_t> reservations);

}  // namespace spolicy
