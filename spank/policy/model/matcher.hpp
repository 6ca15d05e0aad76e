// What a fact is held against.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "spank/policy/model/diagnostic.hpp"
#include "spank/policy/model/fact.hpp"
#include "spank/policy/model/referenced_file.hpp"

namespace spolicy {

class Regex;

using Bound = std::variant<Value, Fact>;

// Either `present` alone, or bounds (which all must hold) and choices (of which one must).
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

}  // namespace spolicy
