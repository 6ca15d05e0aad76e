// Words become options, as getopt_long reads them when it stops at the first operand.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parser/options/option_table.hpp"

namespace spolicy {

// A word of argv or of a directive, with its place as an Origin counts it.
struct Word {
  std::string text;
  std::size_t start = 0;
  std::size_t length = 0;
  std::size_t line = 0;
};

// One way to type an option.
struct Spelling {
  std::string_view option;
  Arity arity = Arity::none;
  std::optional<char> letter;
  std::string_view long_name;  // Empty if there is only the letter.
};

// The command's own options and the extra ones. It points into `invocation`.
std::vector<Spelling> spellings_for(const Invocation& invocation);

struct ParsedWords {
  std::vector<GivenOption> options;  // Those before the error, if there is one.
  std::size_t used = 0;              // The words before the first operand, "--" included.
  std::optional<std::string> error;
};

// Each option's origin is `source` with the place of its words.
ParsedWords parse_words(std::span<const Word> words, std::span<const Spelling> spellings,
                        const Origin& source);

}  // namespace spolicy
