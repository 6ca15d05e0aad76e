// Explains why Slurm has refused a job. It runs as the command exits, so it cannot affect the job.
#pragma once

#include <string>
#include <string_view>

#include "spank/policy/fixes/command_job.hpp"

namespace spolicy {

// `printed` is the end of what the command wrote to standard error. Gives whole lines, or nothing
// if it finds no cause. It asks the Site only about an error that it could explain, and then ends
// the process with `status` if that is still there after 2 s.
std::string explain_refusal(std::string_view printed, const CommandJob& refused,
                            const Decision& decision, int status);

// The same for a line that the command itself has refused.
std::string explain_refused_line(const Refusal& refusal, const Invocation& invocation,
                                 std::optional<Script> script);

}  // namespace spolicy
