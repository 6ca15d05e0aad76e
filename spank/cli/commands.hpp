// The table of spolicy's subcommands, and the dispatch to them.
#pragma once

#include <span>
#include <string>

#include "spank/cli/common/arguments.hpp"

namespace spolicy {

std::span<const Subcommand> all_subcommands();
// `words` follow the program's name. It throws nothing.
ExitStatus run_spolicy(std::span<const std::string> words);

}  // namespace spolicy
