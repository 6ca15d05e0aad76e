// Something to tell the administrator about the policy, and where in it.
#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <utility>

namespace spolicy {

struct PolicyFile {
  std::string path;
  std::string text;
};

struct Location {
  std::shared_ptr<const PolicyFile> file;  // None: the fault is not in a file.
  std::uint32_t line = 0;                  // From 1; 0 for the file as a whole.
  std::uint32_t column = 0;                // From 1, in characters.
  std::uint32_t length = 0;
};

struct Diagnostic {
  Location where;
  std::string message;
  std::string hint;
  std::string rule;  // Empty if it concerns no one rule.
};

// Thrown where a part of the policy that is read late turns out to be broken.
struct RuleFault : std::exception {
  explicit RuleFault(Diagnostic cause) : diagnostic(std::move(cause)) {}
  [[nodiscard]] const char* what() const noexcept override { return diagnostic.message.c_str(); }
  Diagnostic diagnostic;
};

// One line: "FILE:LINE:COLUMN: message [rule] hint".
std::string to_text(const Diagnostic& diagnostic);

}  // namespace spolicy
