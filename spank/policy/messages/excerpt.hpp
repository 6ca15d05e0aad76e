// Shows where something was written, in the manner of a compiler.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "parser/model/submission.hpp"
#include "spank/policy/model/diagnostic.hpp"

namespace spolicy {

// The numbers are a terminal's codes for red, yellow and cyan.
enum class Highlight : std::uint8_t { error = 31, warning = 33, note = 36 };
std::string highlighted(std::string_view text, Highlight highlight, bool colour);

struct ExcerptStyle {
  Highlight highlight;
  bool colour = false;
  std::optional<std::size_t> width;  // A longer line is cut, so that the carets stay under it.
};

// Whole lines, indented: the source and, under it, carets. Empty if there is no source to show.
std::string excerpt(const Origin& origin, const Submission& submission, const ExcerptStyle& style);
std::string excerpt(const Location& where, const ExcerptStyle& style);

}  // namespace spolicy
