// Characters from a web page, a word processor or another system, which look like Slurm's own.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace spolicy {

// "this holds an en dash, and not a plain -", for the first such character.
std::optional<std::string> describe_pasted_character(std::string_view text);
std::string in_plain_characters(std::string_view text);

}  // namespace spolicy
