// Which changes to a job the plugin can make exactly as if the user had typed them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace spolicy {

enum class Change : std::uint8_t { set, unset };

// The reason to give the administrator, for one of Slurm's options by its long name.
std::optional<std::string_view> why_not_rewritable(std::string_view option, Change change);

}  // namespace spolicy
