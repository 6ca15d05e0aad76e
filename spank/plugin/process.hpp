// The Slurm command that has loaded the plugin.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "parser/model/release.hpp"

namespace spolicy {

// None in a daemon, a prolog, scrontab or scrun.
std::optional<Command> submitting_command(std::span<char* const> words) noexcept;
// Whether plugstack.conf lists a plugin after this one. Its options are unknown until it has
// been initialised.
bool has_later_plugins();

// Neither minds a descriptor that is closed or a pipe that has lost its reader.
void print_output(std::string_view text) noexcept;
void print_error(std::string_view text) noexcept;
// Whether standard output and standard error are one pipe or file, as when a tool reads both.
bool outputs_are_merged();

[[noreturn]] void exit_as_slurm_errors_do() noexcept;

}  // namespace spolicy
