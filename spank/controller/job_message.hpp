// Reads and changes the job description that slurmctld holds.
//
// Lua can neither drop a variable nor set some fields, so this works on the message itself. That is
// possible only in the release built for.
#pragma once

#include <optional>
#include <string>

#include "parser/model/environment.hpp"
#include "spank/host/slurm/private_symbols.hpp"
#include "spank/job_desc/encode.hpp"

namespace spolicy {

// Nothing for an interactive job, whose environment stays with its command.
std::optional<Environment> environment_of(const JobMessage& message);

// The same, with only the variables whose names start with SLURM_.
Environment slurm_variables_of(const JobMessage& message);

// Why the request is too large to read under slurmctld's locks, if it is.
std::optional<std::string> why_too_large(const JobMessage& message);

void change_variables(JobMessage& message, const VariableChanges& changes);

// Writes what differs between the two, so all else stays as the client sent it.
void write_differences(JobMessage& message, const SentJob& before, const SentJob& after);

}  // namespace spolicy
