// Makes untrusted text safe to print.
#pragma once

#include <string>
#include <string_view>

namespace spolicy {

// Valid UTF-8 on one line: control characters and stray bytes become \n, \t or \xNN.
std::string printable(std::string_view text);
// At most `length` bytes and an ellipsis, cut between characters.
std::string shortened(std::string_view text, std::size_t length);

}  // namespace spolicy
