// What the plugin prints inside sbatch, salloc and srun.
#pragma once

#include <string_view>

#include "spank/policy/fixes/command_job.hpp"
#include "spank/policy/messages/messages.hpp"

namespace spolicy {

// Both ignore a closed descriptor, and a pipe that has lost its reader.
void print_output(std::string_view text) noexcept;
void print_error(std::string_view text) noexcept;

// The errors, warnings and notes about a job, on standard error.
void print_decision(const Decision& decision, const Submission& submission, const Policy& policy,
                    OnError on_error);
// The answer to --site-check, on standard output: the verdict, the problems, the rewrites, the job
// and whether it can run.
void print_site_check(const CommandJob& checked, const Decision& decision, OnError on_error);
// The answer to --site-rules, on standard output.
void print_site_rules(const Policy& policy, Command command, Site& site);
// With colour and wrapped lines if the descriptor is a terminal.
Presentation presentation_for(Command command, int descriptor, OnError on_error = OnError::allow);

bool any_component_has(const Submission& submission, std::string_view option);

// Whether the warnings and notes of a job that the policy accepts are shown.
bool wants_notices(const Submission& submission, const Policy& policy);

}  // namespace spolicy
