// Phrases for the messages about a cluster, and names for its suggestions.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "spank/cluster/model/records.hpp"

namespace spolicy {

std::string listed_with(std::span<const std::string> phrases, std::string_view conjunction);
// "a", "a or b", "a, b or c".
inline std::string either_of(std::span<const std::string> all) { return listed_with(all, "or"); }
inline std::string each_of(std::span<const std::string> all) { return listed_with(all, "and"); }
// "a, b and c". A long list is cut, and ends with "and 5 more".
std::string names_listed(const Names& names);
// A user's text, in quotes and cut short.
std::string quoted_name(std::string_view name);
// "1 node", "2 nodes".
std::string count_of(Count count, std::string_view noun);
// "2 GPUs", "1 a100 GPU", "4 of the GRES fpga".
std::string gres_count_text(Count count, std::string_view name,
                            const std::optional<std::string>& type);
// The name that `typed` is a typo for, unless another is as near to it.
std::optional<std::string> clearly_meant(std::string_view typed, const Names& names);
// The one that `name` may be a typo for, and then some of the others.
Names by_likeness(std::string_view name, const Names& names);

// Replaces a whole word between the separators of a list such as "gpu:v100:2,fpga" or "a&b". With
// no new word, the ":" after it goes too, or else the separator before it.
std::optional<std::string> with_word_replaced(std::string text, const std::string& word,
                                              const std::string& by);

}  // namespace spolicy
