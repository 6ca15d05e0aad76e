// Options that nobody has declared yet, told from the way that they are typed: the --site-* options
// of a policy that cannot be read, and those of a plugin that is initialised after this one.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "parser/read.hpp"

namespace spolicy {

// Long options that start with `prefix` and abbreviate none of `known`. One that is followed by a
// word takes it as its value, unless the word is an option or names a script or a program.
std::vector<ExtraOption> guess_options_in_words(std::span<char* const> words,
                                                std::string_view prefix,
                                                std::span<const std::string> known);
std::vector<ExtraOption> guess_options_in_directives(std::string_view script,
                                                     std::string_view prefix,
                                                     std::span<const std::string> known);

}  // namespace spolicy
