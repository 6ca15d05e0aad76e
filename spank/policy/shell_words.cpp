#include "spank/policy/shell_words.hpp"

#include <fmt/core.h>

#include <utility>

namespace spolicy {

std::variant<List, Failure> shell_words(std::string_view line) {
  List words;
  bool in_word = false;
  std::optional<char> quote;
  const auto word = [&]() -> std::string& {
    if (!std::exchange(in_word, true)) words.emplace_back();
    return words.back();
  };
  const auto is_one_of = [](char letter, std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
  };
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (letter == quote) {
      quote.reset();
    } else if (letter == '\\' && quote != '\'' && at + 1 < line.size() &&
               (!quote || is_one_of(line[at + 1], "\"\\$`\n"))) {
      if (line[++at] != '\n') word() += line[at];
    } else if (quote != '\'' && is_one_of(letter, quote ? "$`" : "$`|&;<>()")) {
      return Failure{fmt::format("a shell would act on the {}; put it in single quotes", letter)};
    } else if (!quote && is_one_of(letter, "'\"")) {
      quote = letter;
      word();
    } else if (!quote && is_one_of(letter, " \t\r\n")) {
      in_word = false;
    } else {
      word() += letter;
    }
  }
  if (quote) return Failure{"a quote is not closed"};
  return words;
}

}  // namespace spolicy
