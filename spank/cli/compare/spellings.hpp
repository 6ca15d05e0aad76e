// The options to try for the names and numbers that were mentioned, in every spelling.
#pragma once

#include "spank/cli/compare/mentions.hpp"
#include "spank/cli/sacct/past_request.hpp"

namespace spolicy {

// Each is one way to ask for one value. A number is also tried one below and one above.
std::vector<OptionList> spellings_of(const std::string& topic, const Mentioned& mentioned);

}  // namespace spolicy
