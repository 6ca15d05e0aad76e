// What this release's slurmctld gives every job_submit.lua, whatever the job.
#pragma once

#include "spank/cli/filter/lua_value.hpp"
#include "spank/cluster/model/records.hpp"

namespace spolicy {

FilterSetup filter_setup(const std::string& cluster_name, const LuaRecords& cluster);

}  // namespace spolicy
