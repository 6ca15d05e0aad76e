// Reads and changes the job description that slurmctld holds.
//
// Lua can neither drop a variable nor set some fields, so this works on the message itself. That is
// possible only in the release built for.
#pragma once

#include <optional>
#include <string>

#include "parser/model/environment.hpp"
#include "spank/job_desc/encode.hpp"

namespace spolicy {

// Nothing for an interactive job, whose environment stays with its command.
std::optional<Environment> environment_of(const JobMessage& message);

// With no value, it drops the variable.
void change_variable(JobMessage& message, const std::string& name,
                     const std::optional<std::string>& value);

// Writes what differs between the two, so all else stays as the client sent it.
void write_differences(JobMessage& message, const SentJob& before, const SentJob& after);

}  // namespace spolicy
