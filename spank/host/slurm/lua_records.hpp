// Partitions and reservations as job_submit.lua sees them.
#pragma once

#include <slurm/slurm.h>

#include <span>

#include "spank/cluster/model/records.hpp"

namespace spolicy {

LuaRecords lua_records_from(std::span<const partition_info_t> partitions,
                            std::span<const reserve_info_t> reservations);

}  // namespace spolicy
