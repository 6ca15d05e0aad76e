#include "spank/policy/lua/tokens.hpp"

#include <algorithm>
#include <array>

namespace spolicy {
namespace {

bool is_lua_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_lua_name_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         is_lua_digit(letter) || letter == '_';
}

bool is_lua_keyword(std::string_view name) {
  static constexpr auto keywords = std::to_array<std::string_view>(
      {"and",      "break",  "do",   "else", "elseif", "end",  "false", "for",
       "function", "goto",   "if",   "in",   "local",  "nil",  "not",   "or",
       "repeat",   "return", "then", "true", "until",  "while"});
  return std::ranges::any_of(
      keywords, [name](std::string_view word) { return word[0] == name[0] && word == name; });
}

// The length of [[...]] or [=[...]=] at the start of `text`, or 0.
std::size_t long_bracket_length(std::string_view text) {
  if (text.size() < 2 || text[0] != '[' || (text[1] != '[' && text[1] != '=')) return 0;
  const std::size_t second = text.find_first_not_of('=', 1);
  if (second == std::string_view::npos || text[second] != '[') return 0;
  for (std::size_t at = text.find(']'); at != std::string_view::npos; at = text.find(']', at + 1)) {
    const std::size_t last = at + second;
    if (text.find_first_not_of('=', at + 1) == last && text[last] == ']') return last + 1;
  }
  return text.size();
}

std::size_t quoted_string_length(std::string_view text) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != text[0]) at += text[at] == '\\' ? 2U : 1U;
  return std::min(at + 1, text.size());
}

std::size_t numeral_length(std::string_view text) {
  const bool is_hex = text.size() > 1 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
  const std::string_view exponents = is_hex ? "pP" : "eE";
  std::size_t at = 1;
  while (at < text.size() && (is_lua_name_letter(text[at]) || text[at] == '.' ||
                              ((text[at] == '-' || text[at] == '+') &&
                               exponents.find(text[at - 1]) != std::string_view::npos))) {
    ++at;
  }
  return at;
}

std::size_t lua_symbol_length(std::string_view text) {
  if (text.size() < 2 || (text[1] != '=' && text[1] != text[0])) return 1;
  if (text[0] == '.' && text.starts_with("...")) return 3;
  const std::string_view firsts = text[1] == '=' ? "=~<>" : ".:/<>";
  return firsts.find(text[0]) != std::string_view::npos ? 2 : 1;
}

std::size_t lua_name_length(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_lua_name_letter) -
                                  text.begin());
}

}  // namespace

std::optional<std::string_view> LuaToken::plain_string() const {
  const bool is_plain = kind == Kind::string && text.size() >= 2 && text[0] != '[' &&
                        text.find('\\') == std::string_view::npos;
  return is_plain ? std::optional(text.substr(1, text.size() - 2)) : std::nullopt;
}

LuaToken LuaTokens::next() {
  using Kind = LuaToken::Kind;
  for (source_.take_while(white_space); source_.skip("--"); source_.take_while(white_space)) {
    const std::size_t length = long_bracket_length(rest());
    source_.take(length > 0 ? length : rest().find_first_of("\r\n"));
  }
  const std::string_view text = rest();
  if (text.empty()) return {Kind::end, text};
  const char first = text[0];
  if (is_lua_digit(first) || (first == '.' && text.size() > 1 && is_lua_digit(text[1]))) {
    return {Kind::number, source_.take(numeral_length(text))};
  }
  if (is_lua_name_letter(first)) {
    const std::string_view name = source_.take(lua_name_length(text));
    return {is_lua_keyword(name) ? Kind::keyword : Kind::name, name};
  }
  const bool quoted = first == '"' || first == '\'';
  const std::size_t length = quoted ? quoted_string_length(text) : long_bracket_length(text);
  if (length > 0) return {Kind::string, source_.take(length)};
  return {Kind::symbol, source_.take(lua_symbol_length(text))};
}

}  // namespace spolicy
