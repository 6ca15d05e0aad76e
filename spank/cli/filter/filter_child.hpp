// The process in which a site's job_submit.lua runs.
#pragma once

#include <string>

namespace spolicy {

// Its exit status if that Lua is not installed.
inline constexpr int lua_is_missing = 3;

// Runs harness.lua, which reads and writes words that end in NUL on `socket`. If it stops side
// effects, the kernel ends the process with SIGSYS for one that gets past the harness, as in a C
// module.
[[noreturn]] void run_filter_child(int socket, const std::string& lua_version,
                                   bool stops_side_effects);

}  // namespace spolicy
