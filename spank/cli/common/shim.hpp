// Finds the shim in a job_submit.lua. The file is only read as text, because a site's own Lua could
// do anything if it were run.
#pragma once

#include <filesystem>
#include <string_view>

namespace spolicy {

struct ShimSettings {
  std::filesystem::path module;  // Empty if the script does not run the policy.
  std::filesystem::path policy = "site-policy.toml";
};
ShimSettings shim_settings(const std::filesystem::path& script);

// Whether slurmctld would call the shim, of any release, and no function of the site's.
bool is_only_the_shim(std::string_view text);

}  // namespace spolicy
