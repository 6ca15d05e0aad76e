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

std::vector<std::string> lines_with(std::string_view output, std::string_view wanted);

}  // namespace spolicy
