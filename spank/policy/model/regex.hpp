// A POSIX extended regular expression that must match a whole value.
#pragma once

#include <regex.h>

#include <optional>
#include <string>

#include "spank/policy/model/diagnostic.hpp"

namespace spolicy {

// It is compiled on first use. Compiling costs more than the rest of a rule, and most jobs need
// only a few of a policy's patterns.
class Regex {
 public:
  Regex(std::string pattern, bool ignore_case, Location where);
  Regex(const Regex&) = delete;
  Regex& operator=(const Regex&) = delete;
  ~Regex();

  [[nodiscard]] const std::string& pattern() const { return pattern_; }
  // These throw RuleFault if the pattern is not valid, or the text is longer than `longest`.
  void compile() const;
  [[nodiscard]] bool matches(const std::string& text, std::size_t longest) const;

 private:
  std::string pattern_;
  bool ignore_case_;
  Location where_;
  mutable std::optional<regex_t> compiled_;
};

}  // namespace spolicy
