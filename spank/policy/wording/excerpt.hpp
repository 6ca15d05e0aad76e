// Shows where something was written, in the manner of a compiler.
#pragma once

#include <string>
#include <string_view>

#include "parser/submission.hpp"
#include "spank/policy/diagnostic.hpp"

namespace spolicy {

enum class Ink : std::uint8_t { error, warning, note };
std::string inked(std::string_view text, Ink ink, bool colour);

// Whole lines, indented: the source and, under it, carets. Empty if there is no source to show.
std::string excerpt(const Origin& origin, const Submission& submission, Ink ink, bool colour);
std::string excerpt(const Location& where, Ink ink, bool colour);

}  // namespace spolicy
