// How the value of --site-NAME reaches the job, its prolog and epilog, and the controller.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "parser/model/submission.hpp"
#include "spank/plugin/command/spank.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// The variables whose names start with `prefix`, keyed by the rest of the name.
std::map<std::string, std::string> variables_with_prefix(std::string_view prefix,
                                                         char** environment);
// In slurmstepd.
char** job_environment(spank_t spank);

// The variable in which Slurm itself passes on one of this plugin's options.
std::string option_variable(std::string_view option);

// Slurm reads such variables back as options, and a job submitted from inside another job must not
// inherit options. So the first function removes them before Slurm reads them, and the second
// removes one after Slurm has exported it.
void unset_inherited_options();
void unexport_option(spank_t spank, std::string_view option);
// Removes the SITE_* values of the job that this one is submitted from.
void unset_inherited_values();

// The job's environment gets each option's value from the first component that has one.
void export_to_job(std::span<const SiteOption> options, std::span<const Component> components);
// For one component's prolog and epilog, and for the controller.
void export_to_job_control(spank_t spank, std::span<const SiteOption> options,
                           const Component& component);

// For a step. Without PrologFlags=Alloc, a node's prolog runs with the variables of the first step
// that reaches the node.
void copy_inherited_values_to_job_control(spank_t spank);

// For slurmstepd, which reads no policy. It would log a warning for each option that srun sends and
// that no plugin has registered.
void register_forwarded_options(spank_t spank) noexcept;
// Sets SITE_NAME again where --export has left only the SLURM_ variables.
void restore_site_variables(spank_t spank) noexcept;

}  // namespace spolicy
