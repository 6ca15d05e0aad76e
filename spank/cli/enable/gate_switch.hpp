// Turns the controller's gate on and off, in job_submit.lua and slurm.conf.
#pragma once

#include <filesystem>
#include <optional>

#include "spank/cli/enable/plan.hpp"

namespace spolicy {

// `policy` is absolute, if it is given.
void plan_gate_on(const Installation& installation,
                  const std::optional<std::filesystem::path>& policy, Plan& plan);
void plan_gate_off(const Installation& installation, Plan& plan);

}  // namespace spolicy
