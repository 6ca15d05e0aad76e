#include "parser/lints/shell_lines.hpp"

#include <algorithm>

#include "parser/values/cursor.hpp"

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

bool is_shell_script(std::string_view script) {
  const std::string_view interpreter = trim(Cursor{script}.take_field("\n"));
  return interpreter.ends_with("sh") || has_part(interpreter, "sh ");
}

bool ShellLines::in_quoted_text() const { return !open_.empty() || !delimiters_.empty(); }

void ShellLines::read(std::string_view line) {
  if (delimiters_.empty()) {
    read_code(line);
  } else if (line.substr(std::min(line.find_first_not_of('\t'), line.size())) ==
             delimiters_.front()) {
    delimiters_.pop_front();
  }
}

void ShellLines::read_code(std::string_view text) {
  constexpr char dollar_quote = '$';  // $'...', in which a backslash escapes.
  Cursor line{text};
  for (bool starts_word = true; !line.done();) {
    const char inside = open_.empty() ? ' ' : open_.back();
    const char closing = inside == dollar_quote ? '\'' : inside;
    const bool quoted = closing == '\'' || closing == '"';
    const char letter = line.take(1)[0];
    if (quoted ? letter == closing : inside == '(' && letter == ')') {
      open_.pop_back();
    } else if (inside != '\'' && letter == '\\') {
      line.take(1);
    } else if (closing != '\'' && letter == '$' && line.skip("(")) {
      open_ += '(';
    } else if (quoted) {
      continue;
    } else if (letter == '$' && line.skip("'")) {
      open_ += dollar_quote;
    } else if (letter == '\'' || letter == '"' || (letter == '(' && inside == '(')) {
      open_ += letter;
    } else if (letter == '#' && starts_word) {
      return;
    } else if (letter == '<' && !open_.ends_with("((") && !line.skip("<<") && line.skip("<")) {
      delimiters_.push_back(take_delimiter(line));
    }
    starts_word = letter == ' ' || letter == '\t' || letter == ';';
  }
}

}  // namespace spolicy
