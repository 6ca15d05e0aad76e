// Which rules a command can leave to the controller's gate.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "spank/policy/model/policy.hpp"

namespace spolicy {

// `perhaps_on`: slurmctld runs a job_submit.lua, and this host has no copy of it to look at.
enum class GateState : std::uint8_t { off, perhaps_on, on };

// From the value of JobSubmitPlugins.
bool runs_job_submit_lua(std::string_view job_submit_plugins);
// From that value, and the job_submit.lua beside slurm.conf.
GateState gate_state(std::string_view job_submit_plugins, std::string_view slurm_conf);
// The same, from the configuration that this sbatch, salloc or srun has loaded.
GateState gate_state_in_command();

// For DecideOptions::controller_judges. It calls `find_state` at most once, and only when it is
// first called itself. `policy` must outlive it.
std::function<bool(const Rule&)> rules_of_controller(const Policy& policy,
                                                     std::function<GateState()> find_state);

}  // namespace spolicy
