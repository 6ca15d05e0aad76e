// Runs one of Slurm's commands, and searches what it prints.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spolicy {

// Standard output and standard error together, or nothing if the program is not on PATH. Any
// NAME=VALUE entries replace the whole environment.
std::optional<std::string> output_of(std::vector<std::string> words,
                                     std::vector<std::string> environment = {});

// Slurm's variables are left out, since they could add options or name a cluster or a running job.
std::vector<std::string> environment_with(const std::string& slurm_conf);

std::vector<std::string> lines_with(std::string_view output, std::string_view wanted);

}  // namespace spolicy
