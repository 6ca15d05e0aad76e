#include "parser/lints/shell_lines.hpp"

#include <algorithm>

#include "parser/cursor.hpp"

namespace spolicy {
namespace {

std::string take_delimiter(Cursor& line) {
  line.skip("-");
  line.take_while(" \t");
  std::string delimiter;
  while (!line.done() && !line.at_one_of(" \t;&|<>()")) {
    if (line.at_one_of("'\"")) {
      const std::string_view quote = line.take(1);
      delimiter += line.take_field(quote);
    } else if (!line.skip("\\")) {
      delimiter += line.take(1);
    }
  }
  return delimiter;
}

}  // namespace

bool ShellLines::in_text() const { return !open_.empty() || !delimiters_.empty(); }

void ShellLines::read(std::string_view line) {
  if (delimiters_.empty()) {
    read_code(line);
  } else if (line.substr(std::min(line.find_first_not_of('\t'), line.size())) ==
             delimiters_.front()) {
    delimiters_.pop_front();
  }
}

void ShellLines::read_code(std::string_view text) {
  Cursor line{text};
  for (bool starts_word = true; !line.done();) {
    const char inside = open_.empty() ? ' ' : open_.back();
    const bool quoted = inside == '\'' || inside == '"';
    const char letter = line.take(1)[0];
    if (quoted ? letter == inside : inside == '(' && letter == ')') {
      open_.pop_back();
    } else if (inside != '\'' && letter == '\\') {
      line.take(1);
    } else if (inside != '\'' && letter == '$' && line.skip("(")) {
      open_ += '(';
    } else if (quoted) {
      continue;
    } else if (letter == '\'' || letter == '"' || (letter == '(' && inside == '(')) {
      open_ += letter;
    } else if (letter == '#' && starts_word) {
      return;
    } else if (letter == '<' && !line.skip("<<") && line.skip("<")) {
      delimiters_.push_back(take_delimiter(line));
    }
    starts_word = letter == ' ' || letter == '\t' || letter == ';';
  }
}

}  // namespace spolicy
