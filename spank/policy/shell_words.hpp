// Splits a [[test]]'s command line as a shell would, and runs none of it.
#pragma once

#include <string_view>
#include <variant>

#include "spank/policy/model/site.hpp"

namespace spolicy {

// Quotes and backslashes work. What a shell would expand or redirect is a Failure.
std::variant<List, Failure> shell_words(std::string_view line);

}  // namespace spolicy
