// What the plugin prints inside sbatch, salloc and srun.
#pragma once

#include <string_view>

#include "spank/policy/decide.hpp"

namespace spolicy {

// Both ignore a closed descriptor, and a pipe that has lost its reader.
void print_output(std::string_view text) noexcept;
void print_error(std::string_view text) noexcept;

// The errors, warnings and notes about a job, on standard error.
void print_decision(const Decision& decision, const Submission& submission, const Policy& policy,
                    OnError on_error);
// The answer to --site-check, on standard output.
void print_explanation(const Decision& decision, const Submission& submission, const Policy& policy,
                       OnError on_error);

bool any_component_has(const Submission& submission, std::string_view option);

}  // namespace spolicy
