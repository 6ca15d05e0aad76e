#include "spank/policy/messages/excerpt.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/policy/model/printable.hpp"
#include "spank/policy/model/referenced_file.hpp"

namespace spolicy {
namespace {

constexpr std::size_t context_bytes = 80;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), starts_character));
}

// The byte at which the character after the first `count` starts.
std::size_t skip_characters(std::string_view text, std::size_t count) {
  std::size_t at = 0;
  for (; at < text.size(); ++at) {
    if (starts_character(text[at]) && count-- == 0) break;
  }
  return at;
}

std::string source_text(std::string text) {
  std::replace(text.begin(), text.end(), '\t', ' ');
  return printable(text);
}

std::string last_part(std::string_view text) {
  if (text.size() <= context_bytes) return std::string(text);
  text.remove_prefix(text.size() - context_bytes);
  return "..." + std::string(text.substr(skip_characters(text, 0)));
}

std::string underlined(std::string_view label, std::string_view line, std::size_t start,
                       std::size_t length, Highlight highlight, bool colour) {
  start = std::min(start, line.size());
  length = std::min(length, line.size() - start);
  const std::string name = printable(label);
  const std::string before = source_text(last_part(line.substr(0, start)));
  const std::string marked = source_text(shortened(line.substr(start, length), context_bytes));
  const std::string after = source_text(shortened(line.substr(start + length), context_bytes));
  const std::string carets(std::max<std::size_t>(width_of(marked), 1), '^');
  return fmt::format("  {} | {}{}{}\n  {} | {}{}\n", name, before, marked, after,
                     std::string(width_of(name), ' '), std::string(width_of(before), ' '),
                     highlighted(carets, highlight, colour));
}

std::string directive_excerpt(const Origin& origin, const Submission& submission,
                              std::string_view text, Highlight highlight, bool colour) {
  const std::size_t start = std::min(origin.start, text.size());
  const std::size_t line_start = text.substr(0, start).rfind('\n') + 1;
  const std::string_view line = text.substr(line_start, text.find('\n', start) - line_start);
  return underlined(to_text(origin, submission), line, start - line_start, origin.length, highlight,
                    colour);
}

// Only the option's own words: the others may be long, or hold a secret.
std::string command_line_excerpt(const Origin& origin, const Submission& submission,
                                 Highlight highlight, bool colour) {
  const std::span<const std::string> argv = submission.argv;
  if (origin.start >= argv.size() || origin.length == 0) return "";
  const std::string words =
      join(argv.subspan(origin.start, std::min(origin.length, argv.size() - origin.start)), " ");
  return underlined("command line", words, 0, words.size(), highlight, colour);
}

}  // namespace

std::string highlighted(std::string_view text, Highlight highlight, bool colour) {
  constexpr int red = 31;
  constexpr int yellow = 33;
  constexpr int cyan = 36;
  if (!colour) return std::string(text);
  const int code = highlight == Highlight::error     ? red
                   : highlight == Highlight::warning ? yellow
                                                     : cyan;
  return fmt::format("\x1b[1;{}m{}\x1b[0m", code, text);
}

std::string excerpt(const Origin& origin, const Submission& submission, Highlight highlight,
                    bool colour) {
  switch (origin.kind) {
    case Origin::Kind::directive:
      if (!submission.script) break;
      return directive_excerpt(origin, submission, submission.script->text, highlight, colour);
    case Origin::Kind::command_line:
      return command_line_excerpt(origin, submission, highlight, colour);
    case Origin::Kind::environment:
      return fmt::format("  from ${} in your environment\n", printable(origin.name));
    case Origin::Kind::cli_filter:
      return fmt::format("  from a default in {}\n", printable(origin.name));
    case Origin::Kind::policy:
      return fmt::format("  as set by the rule {}\n", printable(origin.name));
    case Origin::Kind::job_description:
      break;
  }
  return "";
}

std::string excerpt(const Location& where, Highlight highlight, bool colour) {
  if (!where.file || where.line == 0) return "";
  std::string_view text = where.file->text;
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  for (std::uint32_t line = 1; line < where.line; ++line) {
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  }
  text = text.substr(0, text.find_first_of("\r\n"));
  const std::size_t start = skip_characters(text, std::max(where.column, 1U) - 1);
  return underlined(std::to_string(where.line), text, start,
                    skip_characters(text.substr(start), where.length), highlight, colour);
}

}  // namespace spolicy
