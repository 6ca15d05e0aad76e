// Writes a table's keys in one form, so that those which compare equal are the same text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "spank/policy/model/table.hpp"

namespace spolicy {

inline constexpr std::string_view any_other_key = "*";
// Follows each key in the text by which a row is found.
inline constexpr char key_end = '\0';

// A job has one value for most facts, and several for a list. An absent fact has the empty one.
List job_keys(const Fact& key, const std::optional<Value>& value);

// Whether a key that is written so is a shell pattern, such as "gpu-*" or "*".
bool is_key_pattern(const Fact& key, std::string_view written);

// Each of `starts` with the key that is written in a row, which for a host list is several keys. A
// pattern is noted in `patterns`. Throws RuleFault, with no location, if the key is no value of the
// fact.
List row_keys(const List& starts, const Fact& key, std::string_view written, KeyPatterns& patterns);

// Whether a row whose key is written so is for none of these. It is quick, and may wrongly say no.
bool is_for_others(const Fact& key, std::string_view written, const List& of_job);

}  // namespace spolicy
