// A POSIX extended regular expression that must match a whole value.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "spank/policy/model/diagnostic.hpp"

namespace spolicy {

struct Regex {
  std::string pattern;
  bool ignore_case = false;
  Location where;
};

// It uses PCRE2's DFA matcher, which reads the text once and keeps nothing from one match to the
// next.
class CompiledRegex {
 public:
  // Throws RuleFault if the pattern is not valid, or PCRE2 is not installed.
  explicit CompiledRegex(const Regex& regex);

  // It may take 50 ms of CPU time, and more for a text of megabytes, but never more than `longest`.
  // Past that it throws RuleFault, and blames the job.
  [[nodiscard]] bool matches(std::string_view text, std::chrono::milliseconds longest) const;

 private:
  Location where_;
  std::shared_ptr<const void> code_;  // PCRE2's type is a macro, which this header is spared.
};

}  // namespace spolicy
