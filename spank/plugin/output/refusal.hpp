// Explains why Slurm has refused a job. It runs as the command exits, so it cannot affect the job.
#pragma once

#include <string>
#include <string_view>

#include "spank/policy/fixes/command_job.hpp"

namespace spolicy {

// Call it before an explanation, so that a slow controller or file system does not hold the command
// up. It ends the process with `status` after 2 s, and SIGINT and SIGTERM end it at once.
void exit_soon(int status);

// `printed` is the end of what the command wrote to standard error. Gives whole lines, or nothing
// if it finds no cause. It asks the Site only about an error that it could explain, and calls
// exit_soon() first.
std::string explain_refusal(std::string_view printed, const CommandJob& refused,
                            const Decision& decision, int status);

// The same for a line that the command itself has refused.
std::string explain_refused_line(const Refusal& refusal, const Invocation& invocation,
                                 std::optional<Script> script);

}  // namespace spolicy
