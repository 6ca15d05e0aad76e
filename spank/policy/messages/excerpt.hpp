// Shows where something was written, in the manner of a compiler.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "parser/model/submission.hpp"
#include "spank/policy/model/diagnostic.hpp"

namespace spolicy {

enum class Highlight : std::uint8_t { error, warning, note };
std::string highlighted(std::string_view text, Highlight highlight, bool colour);

// Whole lines, indented: the source and, under it, carets. Empty if there is no source to show.
std::string excerpt(const Origin& origin, const Submission& submission, Highlight highlight,
                    bool colour);
std::string excerpt(const Location& where, Highlight highlight, bool colour);

}  // namespace spolicy
