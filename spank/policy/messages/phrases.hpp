// Describes facts, matchers and edits in plain words.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "spank/policy/model/policy.hpp"

namespace spolicy {

// "--time", "the number of GPUs per node".
std::string subject_of(const Fact& fact);
// A value in a sentence: text is quoted and cut short.
std::string shown_value(const Value& value);
// "a", "a or b", "a, b or c".
std::string either_of(std::span<const std::string> phrases);

// "a or b", "like gpu-*", "listed in users.txt".
std::string describe_choices(const Matcher& matcher);
// "--qos is given", "the number of GPUs is at least 1".
std::string describe(const Entry& entry);
// Its entries, with `joint` between them.
std::string describe(const Clause& clause, std::string_view joint = " and ");
std::string describe(std::span<const Clause> alternatives);
std::string describe(const Edit& edit);

}  // namespace spolicy
