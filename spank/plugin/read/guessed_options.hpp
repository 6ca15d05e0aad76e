// Guesses the names and arities of undeclared options from how they are typed. This is for the
// --site-* options of a policy that cannot be read, and for the options of a plugin that Slurm
// initialises after this one.
#pragma once

#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "parser/read.hpp"

namespace spolicy {

// The words of a command line, or the text of a script.
using TypedOptions = std::variant<std::span<char* const>, std::string_view>;

// Finds the long options that start with `prefix` and abbreviate none of `known`. The word after
// such an option counts as its value, unless it is an option or names a script or a program.
std::vector<ExtraOption> guess_options(const TypedOptions& typed, std::string_view prefix,
                                       std::span<const std::string> known);

}  // namespace spolicy
