// The version of this build, and the Slurm release that it was built for.
#pragma once

#include <string_view>

#include "parser/model/release.hpp"

namespace spolicy {

inline constexpr Release built_for{SLURM_RELEASE_YEAR, SLURM_RELEASE_MONTH};
inline constexpr std::string_view product_version = SITE_POLICY_VERSION;

}  // namespace spolicy
