// Parses enough shell syntax to tell whether an #SBATCH line is a comment of the script itself, or
// part of a string or here-document that the script writes somewhere.
#pragma once

#include <deque>
#include <string>
#include <string_view>

namespace spolicy {

// Decides by the "#!" line.
bool is_shell_script(std::string_view script);

// Follows quotes and here-documents from line to line. If the syntax confuses it, it assumes that
// the text is still quoted, so that no lint fires.
class ShellLines {
 public:
  // Whether the next line starts inside quotes or a here-document.
  [[nodiscard]] bool in_quoted_text() const;
  void read(std::string_view line);

 private:
  void read_code(std::string_view text);

  std::string open_;                    // The open quotes and "$(", innermost last.
  std::deque<std::string> delimiters_;  // The end markers of the unfinished here-documents.
};

}  // namespace spolicy
