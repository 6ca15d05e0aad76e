// Reads and changes the job description that slurmctld holds.
//
// Lua can neither drop a variable nor set some fields, so this works on the message itself. That is
// possible only in the release built for.
#pragma once

#include <ctime>
#include <map>
#include <optional>
#include <string>

#include "parser/model/environment.hpp"
#include "spank/job_desc/encode.hpp"

namespace spolicy {

// What belongs to the process that holds the message: slurmctld, or `spolicy compare`.
struct MessageTools {
  ReplaceText replace_text;
  void (*resize_list)(char**& list, std::size_t size);
  std::time_t (*parse_date)(const std::string& text);
};

// A variable with no value is dropped.
using VariableChanges = std::map<std::string, std::optional<std::string>, std::less<>>;

// Nothing for an interactive job, whose environment stays with its command.
std::optional<Environment> environment_of(const JobMessage& message);

// The same, with only the variables whose names start with SLURM_.
Environment slurm_variables_of(const JobMessage& message);

// Why the request is too large to read under slurmctld's locks, if it is.
std::optional<std::string> why_too_large(const JobMessage& message);

// `variables` is null or ends with a null, and `count` is its length.
void replace_variables(char**& variables, std::uint32_t& count, const VariableChanges& changes,
                       const MessageTools& tools);
void change_variables(JobMessage& message, const VariableChanges& changes,
                      const MessageTools& tools);
// Writes what differs between the two, so all else stays as the client sent it.
void write_differences(JobMessage& message, const SentJob& before, const SentJob& after,
                       const MessageTools& tools);

}  // namespace spolicy
