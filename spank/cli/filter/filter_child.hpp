// The process in which a site's job_submit.lua runs, and the Lua that runs it.
#pragma once

#include <string>
#include <string_view>

#include "spank/policy/model/value.hpp"

namespace spolicy {

// Its exit status if that Lua is not installed.
inline constexpr int lua_is_missing = 3;

// Runs harness.lua, which reads and writes words that end in NUL on `socket`. If it stops side
// effects, the kernel ends the process with SIGSYS for one that gets past the harness, as in a C
// module.
[[noreturn]] void run_filter_child(int socket, const std::string& lua_version,
                                   bool stops_side_effects);

// "5.1" to "5.4", in the order to try them. The first is that of this host's slurmctld, unless the
// filter calls a function that only other versions have.
List lua_versions_for(std::string_view source);

// The handle of that version's library, or null if it is not installed.
void* open_lua_version(const std::string& version);

}  // namespace spolicy
