// An error or a warning about the policy, for the administrator, with its place in the file.
#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace spolicy {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// The first line starts after the byte order mark, if there is one.
std::vector<std::size_t> starts_of_lines(std::string_view text);

struct PolicyFile {
  std::string path;
  std::string text;
  std::vector<std::size_t> line_starts = starts_of_lines(text);
};

struct Location {
  std::shared_ptr<const PolicyFile> file;  // None: the fault is not in a file.
  std::uint32_t line = 0;                  // From 1; 0 for the file as a whole.
  std::uint32_t column = 0;                // From 1, in characters.
  std::uint32_t length = 0;
};

// A job is to blame for a fault that its own values cause: Lua raises an error on them, or they
// pass a limit of size or time. The controller's gate refuses such a job, whatever on_error says.
enum class Blame : std::uint8_t { site, job };

struct Diagnostic {
  Location where;
  std::string message;
  std::string hint;
  std::string rule;  // Empty if it is not about a single rule.
  Blame blame = Blame::site;
};

// Thrown when a part of the policy that is only read on first use, such as a list file, is broken.
struct RuleFault : std::exception {
  explicit RuleFault(Diagnostic cause) : diagnostic(std::move(cause)) {}
  [[nodiscard]] const char* what() const noexcept override { return diagnostic.message.c_str(); }
  Diagnostic diagnostic;
};

// One line: "FILE:LINE:COLUMN: message [rule] hint".
std::string to_text(const Diagnostic& diagnostic);

}  // namespace spolicy
