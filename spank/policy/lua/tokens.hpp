// Splits Lua source into tokens. It takes any text, and leaves the errors to Lua.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "parser/values/cursor.hpp"

namespace spolicy {

struct LuaToken {
  enum class Kind : std::uint8_t { name, keyword, number, string, symbol, end };
  Kind kind = Kind::end;
  std::string_view text;  // As written, so a string has its quotes.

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
  explicit LuaTokens(std::string_view source) : source_{source} {}
  LuaToken next();
  [[nodiscard]] LuaToken peek() const { return LuaTokens(*this).next(); }
  [[nodiscard]] std::string_view rest() const { return source_.rest; }

 private:
  Cursor source_;
};

}  // namespace spolicy
