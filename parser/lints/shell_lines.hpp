// Enough of the shell's syntax to tell a script's comments from the text that it writes.
#pragma once

#include <deque>
#include <string>
#include <string_view>

namespace spolicy {

// By its "#!" line.
bool is_shell_script(std::string_view script);

// Where it loses track it stays inside text, so that a lint says nothing.
class ShellLines {
 public:
  // Whether the next line starts inside quotes or a here-document.
  [[nodiscard]] bool in_text() const;
  void read(std::string_view line);

 private:
  void read_code(std::string_view text);

  std::string open_;                    // The open quotes and "$(", innermost last.
  std::deque<std::string> delimiters_;  // Of the here-documents to come, or being read.
};

}  // namespace spolicy
