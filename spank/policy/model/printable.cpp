#include "spank/policy/model/printable.hpp"

#include <fmt/core.h>

#include <array>

namespace spolicy {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

// Line breaks and marks that reorder text count as control characters.
bool is_shown(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0) ||
                       (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return !control && (code < 0xD800 || code > 0xDFFF) && code <= 0x10FFFF;
}

// The bytes of the character that starts `text`, or 0 if it must be escaped.
std::size_t shown_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return is_shown(lead) ? 1 : 0;
  if (lead < 0xC0 || lead >= 0xF8) return 0;
  const std::size_t length = 2U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  if (text.size() < length) return 0;
  char32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!continues_character(byte)) return 0;
    code = (code << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr std::array<char32_t, 3> least_of_length{0x80, 0x800, 0x10000};
  return code >= least_of_length.at(length - 2) && is_shown(code) ? length : 0;
}

std::string escaped_byte(char byte) {
  if (byte == '\n') return "\\n";
  if (byte == '\t') return "\\t";
  return fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  std::size_t plain = 0;  // The bytes at the start of `text` that need no escape.
  while (plain < text.size()) {
    const std::size_t length = shown_length(text.substr(plain));
    plain += length;
    if (length > 0) continue;
    shown.append(text.substr(0, plain)).append(escaped_byte(text[plain]));
    text.remove_prefix(plain + 1);
    plain = 0;
  }
  shown += text;
  return shown;
}

std::string shortened(std::string_view text, std::size_t length) {
  if (text.size() <= length) return std::string(text);
  while (length > 0 && continues_character(text[length])) --length;
  return std::string(text.substr(0, length)) + "...";
}

}  // namespace spolicy
