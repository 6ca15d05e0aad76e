#include "spank/policy/model/regex.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include "parser/values/text.hpp"

namespace spolicy {
namespace {

// glibc expands every repeat, so (a{999}){999} or a++++ takes gigabytes, and it recurses on nested
// groups. This works out an upper bound on the size of the expanded pattern.
bool is_too_large_to_compile(std::string_view pattern) {
  constexpr std::size_t largest = 20000;
  constexpr std::size_t deepest = 50;
  std::vector<std::size_t> groups{0};
  std::size_t last = 1;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    std::size_t copies = pattern[at] == '+' ? 2 : 1;
    if (pattern[at] == '{') {
      const auto end = std::min(pattern.find_first_not_of("0123456789,", at + 1), pattern.size());
      for (const auto number : split(pattern.substr(at + 1, end - at - 1), ',')) {
        std::size_t count = largest;
        std::from_chars(number.data(), number.data() + number.size(), count);
        copies = std::max(copies, std::min(count, largest) + 1);
      }
      if (end < pattern.size() && pattern[end] == '}') at = end;
    }
    if (copies > 1 || pattern[at] == '*' || pattern[at] == '?') {
      groups.back() += last * (copies - 1) + 1;
      last *= copies;
    } else if (pattern[at] == '(') {
      groups.push_back(0);
    } else if (pattern[at] == ')' && groups.size() > 1) {
      last = groups.back() + 1;
      groups.pop_back();
      groups.back() += last;
    } else {
      if (pattern[at] == '\\') ++at;
      last = 1;
      ++groups.back();
    }
    if (groups.back() > largest || groups.size() > deepest) return true;
  }
  return false;
}

// Finds an escape that works in other dialects and not here. \d would match a plain "d", and \1
// would refer to the group that compile() puts around the pattern.
std::optional<char> foreign_escape(std::string_view pattern) {
  for (std::size_t at = 0; at + 1 < pattern.size(); ++at) {
    if (pattern[at] != '\\') continue;
    const char next = pattern[++at];
    if (next == 'd' || next == 'D' || (next >= '1' && next <= '9')) return next;
  }
  return std::nullopt;
}

}  // namespace

Regex::Regex(std::string pattern, bool ignore_case, Location where)
    : pattern_(std::move(pattern)), ignore_case_(ignore_case), where_(std::move(where)) {}

Regex::~Regex() {
  if (compiled_) regfree(&*compiled_);
}

void Regex::compile() const {
  if (compiled_) return;
  if (const auto letter = foreign_escape(pattern_)) {
    throw RuleFault({where_, fmt::format("POSIX regular expressions have no \\{}", *letter),
                     "Write [0-9] for a digit; there are no back-references."});
  }
  if (is_too_large_to_compile(pattern_)) {
    throw RuleFault({where_, "the regular expression repeats or nests too much",
                     "Put a long list in a file: { file = \"list.txt\" }."});
  }
  regex_t compiled{};
  const int flags = REG_EXTENDED | REG_NOSUB | (ignore_case_ ? REG_ICASE : 0);
  const int status = regcomp(&compiled, ("^(" + pattern_ + ")$").c_str(), flags);
  if (status != 0) {
    std::array<char, 128> reason{};
    regerror(status, &compiled, reason.data(), reason.size());
    throw RuleFault({where_, fmt::format("not a regular expression: {}", reason.data())});
  }
  compiled_ = compiled;
}

bool Regex::matches(const std::string& text, std::size_t longest) const {
  compile();
  if (text.size() > longest) {
    throw RuleFault({where_, fmt::format("a value of {} bytes is above the limit of {} for a "
                                         "regular expression",
                                         text.size(), longest)});
  }
  return compiled_ && regexec(&*compiled_, text.c_str(), 0, nullptr, 0) == 0;
}

}  // namespace spolicy
