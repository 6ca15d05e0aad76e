// Describes facts and matchers in plain words.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "spank/cluster/fit/wording.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// "--time", "the number of GPUs per node".
std::string subject_of(const Fact& fact);
std::string subjects_of(std::span<const Fact* const> facts);
// A value in a sentence: text is quoted and cut short.
std::string shown_value(const Value& value);
// "a or b", "like gpu-*", "listed in users.txt".
std::string describe_choices(const Matcher& matcher);
// "--qos is given", "the number of GPUs is at least 1".
std::string describe(const Entry& entry);
// "from 1 to 4", for an entry that has bounds or choices.
std::string describe_values(const Entry& entry);
std::string describe(const Clause& clause, const Entry* left_out = nullptr);
std::string describe(std::span<const Clause> alternatives, const Entry* left_out = nullptr);
// "the site's condition on the memory per node". Users are not shown Lua.
std::string describe(const LuaExpression& expression);
// "--qos is required", "--exclusive is not allowed".
std::string describe_missing(const Fact& fact);
std::string describe_present(const Fact& fact);

}  // namespace spolicy
