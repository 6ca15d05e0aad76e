// Mistakes that Slurm accepts without a warning.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parser/model/path_state.hpp"
#include "parser/model/submission.hpp"

namespace spolicy {

struct Mistake {
  std::size_t component = 0;
  std::string message;
  std::string hint;  // Holds the corrected line.
  Origin origin;
};

inline constexpr std::size_t max_mistakes_per_lint = 5;

// What a lint may ask of the submitting host. Each gives nothing if the answer is not known.
struct SubmittingHost {
  std::function<std::optional<std::string>()> directory;
  std::function<std::optional<std::string>()> user;
  std::function<std::optional<PathState>(const std::string& absolute_path)> path;
  std::function<std::optional<bool>(std::string_view name)> has_variable;
};

struct Lint {
  // A lint that guesses what the user meant can be wrong about a good job. So under `lint = true`
  // it only warns, and it refuses only where a rule names it. Add every new lint as a `guess`.
  enum class Kind : std::uint8_t { certain, guess };
  std::string_view name;
  Kind kind;
  std::vector<Mistake> (*find)(const Submission&, const SubmittingHost&);
};

std::span<const Lint> all_lints();

}  // namespace spolicy
