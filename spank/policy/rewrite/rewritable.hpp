// Which changes to a job the plugin can make exactly as if the user had typed them.
#pragma once

#include <optional>
#include <string_view>

namespace spolicy {

// The reason to give the administrator, for one of Slurm's options by its long name.
std::optional<std::string_view> why_not_rewritable(std::string_view option);

}  // namespace spolicy
