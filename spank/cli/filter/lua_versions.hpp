// Finds the Lua that a site's job_submit.lua is written for.
#pragma once

#include <string>
#include <string_view>

#include "spank/policy/model/value.hpp"

namespace spolicy {

// "5.1" to "5.4", in the order to try them. The first is that of this host's slurmctld, unless the
// filter calls a function that only other versions have.
List lua_versions_for(std::string_view source);

// The handle of that version's library, or null if it is not installed.
void* open_lua_version(const std::string& version);

}  // namespace spolicy
