// The job_desc_msg_t behind job_submit/lua's job_desc.
//
// Lua's view lacks --overcommit, and costs a search through a hundred names for each field. So the
// fields that nearly every policy needs are read from the message itself.
#pragma once

#include "spank/controller/host_lua.hpp"

namespace spolicy {

// Only under the Slurm release that this was built for, since each lays the message out anew.
void read_from_message(LuaTable& job_desc);

}  // namespace spolicy
