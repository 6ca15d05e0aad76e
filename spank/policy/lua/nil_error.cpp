#include "spank/policy/lua/nil_error.hpp"

#include <array>
#include <charconv>
#include <utility>

namespace spolicy {
namespace {

constexpr auto nil_phrases = std::to_array<std::pair<std::string_view, LuaOperation>>({
    {"attempt to index a nil value", LuaOperation::index},
    {"attempt to call a nil value", LuaOperation::call},
    {"attempt to perform arithmetic on a nil value", LuaOperation::arithmetic},
    {"attempt to perform bitwise operation on a nil value", LuaOperation::arithmetic},
    {"attempt to concatenate a nil value", LuaOperation::concatenate},
    {"attempt to get length of a nil value", LuaOperation::length},
    {"attempt to compare nil with", LuaOperation::compare},
    {"attempt to compare two nil values", LuaOperation::compare},
    {" with nil", LuaOperation::compare},
    {"index is nil", LuaOperation::store_at_key},
    {"expected, got nil)", LuaOperation::arithmetic},  // Outside the library, a bound of a `for`.
    {"'for' initial value must be a number", LuaOperation::arithmetic},  // As Lua 5.3 says that.
    {"'for' limit must be a number", LuaOperation::arithmetic},
    {"'for' step must be a number", LuaOperation::arithmetic},
});

std::string_view text_after(std::string_view text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + marker.size());
}

// The NAME of "a nil value (local 'NAME')".
std::string_view variable_in(std::string_view message) {
  std::string_view name = text_after(text_after(message, "a nil value ("), "'");
  name = name.substr(0, name.rfind('\''));
  return name == "?" || name == "integer index" ? std::string_view() : name;
}

std::optional<int> argument_in(std::string_view message) {
  const std::string_view digits = text_after(message, "bad argument #");
  int number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number > 0 ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<LuaOperand> nil_operand(std::string_view message, const LuaErrorPlace& place) {
  // Arithmetic on a string is done by the library, which words its error differently.
  if (message.ends_with("a 'string' with a 'nil'") ||
      message.ends_with("a 'nil' with a 'string'")) {
    return LuaOperand{LuaOperation::arithmetic};
  }
  for (const auto& [phrase, operation] : nil_phrases) {
    if (message.find(phrase) == std::string_view::npos) continue;
    if (!place.library_function) return LuaOperand{operation, variable_in(message)};
    return LuaOperand{LuaOperation::library_call, *place.library_function, argument_in(message)};
  }
  return std::nullopt;
}

}  // namespace spolicy
