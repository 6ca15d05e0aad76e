// Where the other files of this build are. They are found from spolicy's own path, PREFIX/bin.
#pragma once

#include <filesystem>
#include <string_view>

namespace spolicy {

// site_policy.so or site_policy_controller.so.
std::filesystem::path own_library(std::string_view name);
// site-policy.toml or job_submit.lua.
std::filesystem::path own_data_file(std::string_view name);
// A file that this build keeps for itself, under /var/lib or PREFIX/var/lib.
std::filesystem::path own_state_file(std::string_view name);

}  // namespace spolicy
