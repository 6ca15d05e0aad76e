// What a fact is held against.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "spank/policy/diagnostic.hpp"
#include "spank/policy/fact.hpp"
#include "spank/policy/side_file.hpp"

namespace spolicy {

class Regex;

struct Bound {
  std::variant<Value, Fact> limit;
  std::string written;  // As the policy has it, if it is a value.
};

// Either `present` alone, or bounds (which all must hold) and choices (of which one must).
struct Matcher {
  std::optional<bool> present;
  std::optional<Bound> min;
  std::optional<Bound> max;
  std::vector<Value> values;
  std::vector<std::string> globs;
  std::vector<std::shared_ptr<const Regex>> regexes;
  std::shared_ptr<const SideFile> file;
};

}  // namespace spolicy
