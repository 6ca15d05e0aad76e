#include "spank/policy/model/posix_syntax.hpp"

#include <fmt/core.h>

#include <optional>
#include <vector>

#include "parser/values/cursor.hpp"
#include "spank/policy/model/diagnostic.hpp"

namespace spolicy {
namespace {

RuleFault not_a_regex(std::string_view reason) {
  return RuleFault({.message = fmt::format("not a regular expression: {}", reason)});
}

std::string hex_escape(char letter) {
  return fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
}

// These work in other dialects. Here \d would match a plain "d".
void refuse_foreign_escapes(std::string_view pattern) {
  for (std::size_t at = 0; at + 1 < pattern.size(); ++at) {
    if (pattern[at] != '\\') continue;
    const char next = pattern[++at];
    if (next != 'd' && next != 'D' && (next < '1' || next > '9')) continue;
    throw RuleFault({.message = fmt::format("POSIX regular expressions have no \\{}", next),
                     .hint = "Write [0-9] for a digit; there are no back-references."});
  }
}

class PosixTranslator {
 public:
  explicit PosixTranslator(std::string_view pattern) : rest_(pattern) {}

  std::string translate() && {
    while (!rest_.empty()) add(take_letter());
    if (!open_groups_.empty()) throw not_a_regex("a ( is not closed");
    return std::move(result_);
  }

 private:
  char take_letter() {
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    return letter;
  }

  // The text before `end`, which is dropped.
  std::string_view take_until(std::string_view end, char opening) {
    const std::size_t at = rest_.find(end);
    if (at == std::string_view::npos) throw not_a_regex(fmt::format("a {} is not closed", opening));
    const std::string_view taken = rest_.substr(0, at);
    rest_.remove_prefix(at + end.size());
    return taken;
  }

  void add(char letter) {
    switch (letter) {
      case '*':
        return add_repeat("0", "");
      case '+':
        return add_repeat("1", "");
      case '?':
        return add_repeat("0", "1");
      case '{':
        return add_interval(take_until("}", '{'));
      case '(':
        open_groups_.push_back(result_.size());
        return add_operator("(?:");
      case ')':
        return open_groups_.empty() ? add_atom(hex_escape(letter)) : close_group();
      case '|':
      case '^':
      case '$':
        return add_operator({&letter, 1});
      case '.':
        return add_atom(".");
      case '[':
        return add_atom(take_bracket());
      case '\\':
        return add_escape();
      default:
        return add_atom(hex_escape(letter));
    }
  }

  void add_atom(std::string_view atom) {
    operand_ = {result_.size(), true};
    result_ += atom;
  }

  void add_operator(std::string_view text) {
    operand_.reset();
    result_ += text;
  }

  void close_group() {
    operand_ = {open_groups_.back(), false};
    open_groups_.pop_back();
    result_ += ')';
  }

  void add_escape() {
    if (rest_.empty()) throw not_a_regex("it ends in a backslash");
    const char letter = take_letter();
    if (std::string_view("wWsS").find(letter) != std::string_view::npos)
      return add_atom(std::string{'\\', letter});
    if (letter == 'b' || letter == 'B') return add_operator(std::string{'\\', letter});
    if (letter == '<') return add_operator(R"(\b(?=\w))");
    if (letter == '>') return add_operator(R"(\b(?!\w))");
    if (letter == '`') return add_operator("\\A");
    if (letter == '\'') return add_operator("\\z");
    add_atom(hex_escape(letter));
  }

  void add_interval(std::string_view bounds) {
    const std::size_t comma = bounds.find(',');
    const std::string_view least = bounds.substr(0, comma);
    const std::string_view most = bounds.substr(comma + 1);  // With no comma, all of it.
    if (bounds.empty() || !made_of(least, decimal_digits) || !made_of(most, decimal_digits))
      throw not_a_regex("a repeat in braces is {N}, {N,} or {N,M}");
    add_repeat(least.empty() ? "0" : least, most);
  }

  // `most` is empty if there is no bound.
  void add_repeat(std::string_view least, std::string_view most) {
    if (!operand_) throw not_a_regex("a repeat follows nothing that can be repeated");
    const auto [start, is_one_letter] = *operand_;
    const std::string operand = result_.substr(start);
    result_.resize(start);
    // The matcher would count the letters of x{N,} and keep a state for each count.
    if (is_one_letter && most.empty()) {
      result_ += fmt::format("{0}{{{1}}}{0}*(?C)", operand, least);
    } else {
      const bool is_repeat = operand.ends_with("(?C)");
      result_ +=
          fmt::format("{}{{{},{}}}(?C)", is_repeat ? "(?:" + operand + ")" : operand, least, most);
    }
    operand_ = {start, false};
  }

  // A backslash is a letter here, and so is a first "]".
  std::string take_bracket() {
    std::string bracket = "[";
    if (rest_.starts_with('^')) bracket += take_letter();
    for (bool is_first = true; is_first || !rest_.starts_with(']'); is_first = false) {
      if (rest_.empty()) throw not_a_regex("a [ is not closed");
      const char letter = take_letter();
      if (letter == '[' && rest_.find_first_of(":.=") == 0) {
        bracket += take_named_element(take_letter());
      } else {
        bracket += letter == '-' ? "-" : hex_escape(letter);
      }
    }
    return bracket + take_letter();
  }

  // The rest of [:alpha:], [.a.] or [=a=].
  std::string take_named_element(char mark) {
    const std::string_view name = take_until(std::string{mark, ']'}, '[');
    if (mark == ':' && made_of(name, "abcdefghijklmnopqrstuvwxyz"))
      return fmt::format("[:{}:]", name);
    if (mark != ':' && name.size() == 1) return hex_escape(name.front());
    throw not_a_regex(fmt::format("there is no [{0}{1}{0}]", mark, name));
  }

  // What a repeat would apply to: the end of the result.
  struct Operand {
    std::size_t start;
    bool is_one_letter;
  };

  std::string_view rest_;
  std::string result_;
  std::optional<Operand> operand_;
  std::vector<std::size_t> open_groups_;  // Where each starts in the result.
};

}  // namespace

std::string posix_to_pcre2(std::string_view pattern) {
  refuse_foreign_escapes(pattern);
  return PosixTranslator(pattern).translate();
}

}  // namespace spolicy
