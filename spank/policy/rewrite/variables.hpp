// What `set`, `default` and `unset` do to the variables of a job's environment.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

// Gives no changes if the job already has what the edit would give it.
MaybeKnown<std::vector<OptionChange>> changes_to_variables(
    Job& job, const Edit& edit, const std::optional<std::string>& operand);

// Each NAME=VALUE that sbatch takes from the contents of an --export-file.
std::vector<std::string_view> export_file_entries(std::string_view bytes);

// Whether --export has NAME=VALUE.
bool is_assigned_by_export(const Component& component, std::string_view name);

// Whether the job's environment is that of the command, and nothing else.
bool inherits_environment(const Component& component);

}  // namespace spolicy
