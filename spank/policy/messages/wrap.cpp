#include "spank/policy/messages/wrap.hpp"

#include <algorithm>

#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

std::string_view take_unbroken(Cursor& text, std::size_t room) {
  const std::size_t closing = text.at_one_of("\"") ? text.rest.substr(0, room).find('"', 1) : 0;
  const auto word = text.take(text.rest.find(' ', closing == std::string_view::npos ? 0 : closing));
  text.take(1);
  return word;
}

}  // namespace

std::size_t width_of(std::string_view text) {
  const auto starts_one = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_one));
}

std::string wrapped(std::string_view text, std::size_t start, std::size_t indent,
                    std::optional<std::size_t> width) {
  if (!width || start + width_of(text) <= *width) return std::string(text);
  std::string lines;
  std::size_t column = start;
  for (Cursor rest{text}; !rest.done();) {
    const bool is_first = rest.rest.size() == text.size();
    const std::string_view word = take_unbroken(rest, *width - indent);
    const bool breaks = !is_first && column + 1 + width_of(word) > *width;
    lines += breaks ? "\n" + std::string(indent, ' ') : is_first ? "" : " ";
    column = (breaks ? indent : column + (is_first ? 0 : 1)) + width_of(word);
    lines += word;
  }
  return lines;
}

}  // namespace spolicy
