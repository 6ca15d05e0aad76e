// Turns the plugin's line in plugstack.conf on and off.
#pragma once

#include <filesystem>
#include <optional>

#include "spank/cli/enable/plan.hpp"

namespace spolicy {

// `policy` is absolute, if it is given.
void plan_plugin_on(const Installation& installation,
                    const std::optional<std::filesystem::path>& policy, Plan& plan);
void plan_plugin_off(const Installation& installation, Plan& plan);
// Turns off this build's lines, beside every slurm.conf that it knows of.
void plan_removal(Plan& plan);

}  // namespace spolicy
