#include "spank/policy/messages/excerpt.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/policy/messages/wrap.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

constexpr std::size_t context_bytes = 80;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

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

std::string last_part(std::string_view text, std::size_t length) {
  if (text.size() <= length) return std::string(text);
  text.remove_prefix(text.size() - length);
  return "..." + std::string(text.substr(skip_characters(text, 0)));
}

std::string underlined(std::string_view label, std::string_view line, std::size_t start,
                       std::size_t length, const ExcerptStyle& style) {
  start = std::min(start, line.size());
  length = std::min(length, line.size() - start);
  const std::string name = printable(label);
  // The marked text gets its room first. Each part may also get an ellipsis.
  constexpr std::size_t ellipses = 9;
  constexpr std::size_t least_room = 20;
  const std::size_t margin = width_of(name) + 5;
  const bool is_cut =
      style.width && margin + width_of(line.substr(0, 4 * *style.width)) > *style.width;
  std::size_t room =
      is_cut ? std::max(*style.width, margin + ellipses + least_room) - margin - ellipses
             : 3 * context_bytes;
  const auto share = [&room, is_cut](std::size_t wanted) {
    const std::size_t given = std::min(wanted, is_cut ? room : context_bytes);
    room -= given;
    return given;
  };
  const std::string marked = source_text(shortened(line.substr(start, length), share(length)));
  const std::string before = source_text(last_part(line.substr(0, start), share(start)));
  const std::string after = source_text(shortened(line.substr(start + length), share(line.size())));
  const std::string carets(std::max<std::size_t>(width_of(marked), 1), '^');
  return fmt::format("  {} | {}{}{}\n  {} | {}{}\n", name, before, marked, after,
                     std::string(width_of(name), ' '), std::string(width_of(before), ' '),
                     highlighted(carets, style.highlight, style.colour));
}

std::string directive_excerpt(const Origin& origin, const Submission& submission,
                              std::string_view text, const ExcerptStyle& style) {
  const std::size_t start = std::min(origin.start, text.size());
  const std::size_t line_start = text.substr(0, start).rfind('\n') + 1;
  const std::string_view line = text.substr(line_start, text.find('\n', start) - line_start);
  return underlined(to_text(origin, submission), line, start - line_start, origin.length, style);
}

// Only the option's own words: the others may be long, or hold a secret.
std::string command_line_excerpt(const Origin& origin, const Submission& submission,
                                 const ExcerptStyle& style) {
  const std::span<const std::string> argv = submission.argv;
  if (origin.start >= argv.size() || origin.length == 0) return "";
  const std::string words =
      join(argv.subspan(origin.start, std::min(origin.length, argv.size() - origin.start)), " ");
  return underlined("command line", words, 0, words.size(), style);
}

}  // namespace

std::string highlighted(std::string_view text, Highlight highlight, bool colour) {
  if (!colour) return std::string(text);
  return fmt::format("\x1b[1;{}m{}\x1b[0m", static_cast<int>(highlight), text);
}

std::string excerpt(const Origin& origin, const Submission& submission, const ExcerptStyle& style) {
  switch (origin.kind) {
    case Origin::Kind::directive:
      if (!submission.script) break;
      return directive_excerpt(origin, submission, submission.script->text, style);
    case Origin::Kind::command_line:
      return command_line_excerpt(origin, submission, style);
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

std::string excerpt(const Location& where, const ExcerptStyle& style) {
  if (!where.file || where.line == 0) return "";
  std::string_view text = where.file->text;
  const auto& starts = where.file->line_starts;
  text.remove_prefix(where.line <= starts.size() ? starts[where.line - 1] : text.size());
  text = text.substr(0, text.find_first_of("\r\n"));
  const std::size_t start = skip_characters(text, std::max(where.column, 1U) - 1);
  return underlined(std::to_string(where.line), text, start,
                    skip_characters(text.substr(start), where.length), style);
}

}  // namespace spolicy
