// How the value of --site-NAME reaches the job, its prolog and epilog, and the controller.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "parser/model/submission.hpp"
#include "spank/plugin/spank.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// The variable in which Slurm itself passes on one of this plugin's options.
std::string option_variable(std::string_view option);

// Slurm reads such variables back as options, which a nested submission must not inherit. So they
// are removed before it looks, and again after it has exported them.
void forget_inherited_options();
void withdraw_option(spank_t spank, std::string_view option);
// The values of the job that this one is submitted from.
void forget_inherited_values();

// For the job's environment: of each option, the first value that a component has.
void export_to_job(std::span<const SiteOption> options, std::span<const Component> components);
// For one component's prolog and epilog, and for the controller.
void export_to_job_control(spank_t spank, std::span<const SiteOption> options,
                           const Component& component);

// Without PrologFlags=Alloc, a node's prolog runs with the variables of the first step to reach it.
void pass_on_to_job_control(spank_t spank);

// In slurmstepd, which reads no policy. It logs a warning for an option that srun sends and no
// plugin has registered.
void expect_forwarded_options(spank_t spank) noexcept;
// Sets SITE_NAME again where --export has left only the SLURM_ variables.
void restore_site_variables(spank_t spank) noexcept;

}  // namespace spolicy
