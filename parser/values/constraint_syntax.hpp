// Parses and prints a --constraint expression. Slurm reads one strictly from left to right. ","
// means "&", parentheses do not nest, and there is at most one pair of brackets.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/model/units.hpp"

namespace spolicy {

struct FeatureTerm {
  enum class Kind : std::uint8_t { name, parentheses, brackets };
  Kind kind = Kind::name;
  char joined_by = '&';  // '&' or '|': joins the term to everything before it.
  std::string_view name;
  std::vector<FeatureTerm> inside;
  std::optional<Count> count;  // The 2 of "a*2".
  bool operator==(const FeatureTerm& other) const;
};
using FeatureTerms = std::vector<FeatureTerm>;

// The terms point into `text`. Returns nothing if it is malformed.
std::optional<FeatureTerms> parse_constraint(std::string_view text);
std::string to_text(const FeatureTerms& terms);

}  // namespace spolicy
