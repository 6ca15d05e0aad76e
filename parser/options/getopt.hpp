// Turns words into options as getopt_long does, and stops at the first operand.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parser/options/option_table.hpp"

namespace spolicy {

// A word of argv or of a directive, with its position in the same units as Origin.
struct Word {
  std::string text;
  std::size_t start = 0;
  std::size_t length = 0;
  std::size_t line = 0;
};

// One way to type an option, like an element of getopt_long's table.
struct GetoptEntry {
  std::string_view option;
  Arity arity = Arity::none;
  std::optional<char> letter;
  std::string_view long_name;  // Empty if there is only the letter.
};

// The command's own options and the extra ones. The result points into `invocation`.
std::vector<GetoptEntry> getopt_table_for(const Invocation& invocation);

struct ParsedWords {
  std::vector<GivenOption> options;  // Those before the error, if there is one.
  std::size_t used = 0;              // How many words precede the operands, "--" included.
  std::optional<Refusal> error;
};

// For Refusal::blamed: the word after the options of `parsed`, and the last of those.
std::vector<GivenOption> blame_word(const Word& word, const ParsedWords& parsed,
                                    const Origin& source);

// Each option's origin is `source` with the position of its words.
ParsedWords parse_words(std::span<const Word> words, std::span<const GetoptEntry> getopt_table,
                        const Origin& source);

}  // namespace spolicy
