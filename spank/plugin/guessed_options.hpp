// Guesses the names and arities of undeclared options from how they are typed. This is for the
// --site-* options of a policy that cannot be read, and for the options of a plugin that Slurm
// initialises after this one.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "parser/read.hpp"

namespace spolicy {

// Finds the long options that start with `prefix` and abbreviate none of `known`. The word after
// such an option counts as its value, unless it is an option or names a script or a program.
std::vector<ExtraOption> guess_options_in_words(std::span<char* const> words,
                                                std::string_view prefix,
                                                std::span<const std::string> known);
std::vector<ExtraOption> guess_options_in_directives(std::string_view script,
                                                     std::string_view prefix,
                                                     std::span<const std::string> known);

}  // namespace spolicy
