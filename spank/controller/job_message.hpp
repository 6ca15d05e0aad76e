// The job_desc_msg_t behind job_submit/lua's job_desc.
//
// Lua's view lacks --overcommit, and costs a search through a hundred names for each field. So the
// fields that nearly every policy needs are read from the message itself.
#pragma once

#include <string_view>

#include "spank/controller/slurm_lua.hpp"

struct job_descriptor;

namespace spolicy {

using JobMessage = job_descriptor;

// Each release lays the message out anew, so it can be read only in the one that this is built for.
bool runs_in_release_built_for();
void read_from_message(LuaTable& job_desc);
// None unless job_desc is read from its message.
inline const JobMessage* message_behind(const LuaTable& job_desc) {
  return static_cast<const JobMessage*>(job_desc.direct_source());
}

using MessageReader = DirectValue (*)(const JobMessage&);
// By its name in Lua. None for a field that only Lua can tell.
MessageReader find_message_field(std::string_view name);

inline std::string_view text_of(const char* field) { return field != nullptr ? field : ""; }

}  // namespace spolicy
