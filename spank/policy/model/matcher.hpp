// What a rule compares a fact with: `true`, a value, a list, or { min, max, glob, regex, file }.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "spank/policy/model/diagnostic.hpp"
#include "spank/policy/model/fact.hpp"
#include "spank/policy/model/referenced_file.hpp"

namespace spolicy {

struct Regex;

using Bound = std::variant<Value, Fact>;

// It has either `present` alone, or bounds and choices. A value must be within all the bounds, and
// must match one of the choices.
struct Matcher {
  std::optional<bool> present;
  bool min_excluded = false;  // Written as `above`.
  bool max_excluded = false;  // Written as `below`.
  std::optional<Bound> min;
  std::optional<Bound> max;
  std::vector<Value> values;
  std::vector<Fact> facts;  // "{fact}": its value, or any of its elements.
  std::vector<std::string> globs;
  std::vector<std::shared_ptr<const Regex>> regexes;
  std::shared_ptr<const ReferencedFile> file;

  [[nodiscard]] bool has_patterns() const { return !globs.empty() || !regexes.empty() || file; }
  [[nodiscard]] bool has_choices() const {
    return !values.empty() || !facts.empty() || has_patterns();
  }
};

// Why a value does not match.
struct Mismatch {
  enum class Kind : std::uint8_t { absent, present, below, above, no_choice, not_a_member };
  Kind kind;
  std::optional<Value> value;  // For a list, the element that fails.
  std::optional<Value> bound;
};

}  // namespace spolicy
