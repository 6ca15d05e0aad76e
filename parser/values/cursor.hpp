// Steps through a value from the left, for the small grammars of Slurm's options.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "parser/values/text.hpp"

namespace spolicy {

inline constexpr std::string_view decimal_digits = "0123456789";
inline constexpr std::string_view hex_digits = "0123456789abcdefABCDEF";

using Keywords = std::initializer_list<std::string_view>;

// Slurm ignores case in nearly every keyword.
inline bool is_keyword(std::string_view text, Keywords keywords) {
  return std::ranges::any_of(keywords,
                             [text](auto word) { return equal_ignoring_case(text, word); });
}

inline bool made_of(std::string_view text, std::string_view letters) {
  return text.find_first_not_of(letters) == std::string_view::npos;
}

inline bool has_part(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

struct Cursor {
  std::string_view rest;

  [[nodiscard]] bool done() const { return rest.empty(); }
  [[nodiscard]] bool at_one_of(std::string_view letters) const {
    return !done() && letters.find(rest.front()) != std::string_view::npos;
  }

  // Takes up to `count` characters.
  std::string_view take(std::size_t count) {
    const auto taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_while(std::string_view letters) {
    return take(rest.find_first_not_of(letters));
  }
  // Takes the text up to the next separator, and skips the separator.
  std::string_view take_field(std::string_view separators) {
    const auto field = take(rest.find_first_of(separators));
    take(1);
    return field;
  }
  // The same, but a separator between `open` and `close` does not count.
  std::string_view take_field_outside(std::string_view separators, char open, char close) {
    std::size_t length = 0;
    for (bool inside = false; length < rest.size(); ++length) {
      const char letter = rest[length];
      if (letter == open || letter == close) inside = letter == open;
      if (!inside && separators.find(letter) != std::string_view::npos) break;
    }
    const auto field = take(length);
    take(1);
    return field;
  }

  bool skip(std::string_view exact) {
    return rest.starts_with(exact) && !take(exact.size()).empty();
  }
  // Skips the first of the keywords that the text starts with, ignoring case.
  bool skip_keyword(Keywords keywords) {
    return std::ranges::any_of(keywords, [this](auto word) {
      return equal_ignoring_case(rest.substr(0, word.size()), word) && !take(word.size()).empty();
    });
  }
};

inline bool starts_with_keyword(std::string_view text, Keywords keywords) {
  return Cursor{text}.skip_keyword(keywords);
}

}  // namespace spolicy
