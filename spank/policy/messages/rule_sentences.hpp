// A rule as a user reads it, with no {fact} and no Lua.
#pragma once

#include <string>

#include "spank/policy/model/policy.hpp"

namespace spolicy {

// `implied` is an entry of `when` that a heading already states, or null.
std::string rule_in_words(const Rule& rule, const Entry* implied);
std::string option_in_words(const SiteOption& option);

// Whether any user may be shown the table. One by user or account may not.
bool is_for_everyone(const Table& table);

}  // namespace spolicy
