// Mistakes that Slurm accepts without a warning.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parser/model/submission.hpp"

namespace spolicy {

struct Mistake {
  std::size_t component = 0;
  std::string message;
  std::string hint;  // Holds the corrected line.
  Origin origin;
};

inline constexpr std::size_t max_mistakes_per_lint = 5;

struct Lint {
  std::string_view name;
  std::string_view summary;
  std::vector<Mistake> (*find)(const Submission&);
};

std::span<const Lint> all_lints();

}  // namespace spolicy
