// Splits Lua source into tokens. It takes any text, and leaves the errors to Lua.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace spolicy {

struct LuaToken {
  enum class Kind : std::uint8_t { name, keyword, number, string, symbol, end };
  Kind kind = Kind::end;
  std::string_view text;  // As written, so a string has its quotes.
  int line = 1;

  // The first letter settles most comparisons, of which a large table needs a million.
  [[nodiscard]] bool is(std::string_view other) const {
    return text.size() == other.size() && text[0] == other[0] &&
           (text.size() == 1 || text == other);
  }
  // What a string in quotes holds, if it has no escapes.
  [[nodiscard]] std::optional<std::string_view> plain_string() const;
};

class LuaTokens {
 public:
  explicit LuaTokens(std::string_view source) : rest_(source) {}
  LuaToken next();
  [[nodiscard]] LuaToken peek() const { return LuaTokens(*this).next(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view take(std::size_t length);
  std::string_view take_lines(std::size_t length);
  void skip_blanks_and_comments();

  std::string_view rest_;
  int line_ = 1;
};

}  // namespace spolicy
