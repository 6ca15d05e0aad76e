// Small operations on ASCII text, none of which depends on the locale.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spolicy {

inline constexpr std::string_view white_space = " \t\n\v\f\r";

// Empty pieces are left out.
std::vector<std::string_view> split(std::string_view text, char separator);
// Whether `word` is one of `words`, which are separated by spaces.
bool has_word(std::string_view words, std::string_view word);
std::string join(std::span<const std::string> pieces, std::string_view separator);
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);
// An absolute path without ".", ".." or doubled slashes. It does not follow links.
std::string normal_path(std::string_view path);

// How many insertions, deletions, changes and swaps of neighbours turn one short word into another.
std::size_t edit_distance(std::string_view left, std::string_view right);
// The candidate that `word` is most likely a typo for, if any is close.
std::optional<std::string> nearest(std::string_view word, std::span<const std::string> candidates);

}  // namespace spolicy
