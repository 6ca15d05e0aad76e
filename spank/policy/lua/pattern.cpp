#include "spank/policy/lua/pattern.hpp"

#include <algorithm>
#include <cctype>

namespace spolicy {
namespace {

// Whether the character matches % followed by `name`.
bool matches_escape(unsigned char name, unsigned char character) {
  const bool complement = name >= 'A' && name <= 'Z';
  const auto answer = [complement](int in_class) { return (in_class != 0) != complement; };
  // clang-format off
  switch (complement ? name - 'A' + 'a' : name) {
    case 'a': return answer(std::isalpha(character));
    case 'c': return answer(std::iscntrl(character));
    case 'd': return answer(std::isdigit(character));
    case 'g': return answer(std::isgraph(character));
    case 'l': return answer(std::islower(character));
    case 'p': return answer(std::ispunct(character));
    case 's': return answer(std::isspace(character));
    case 'u': return answer(std::isupper(character));
    case 'w': return answer(std::isalnum(character));
    case 'x': return answer(std::isxdigit(character));
    case 'z': return answer(character == 0 ? 1 : 0);  // From Lua 5.1, and still understood.
    default: return name == character;
  }
  // clang-format on
}

// `set` has its brackets.
bool matches_set(std::string_view set, unsigned char character) {
  const auto byte = [set](std::size_t at) { return static_cast<unsigned char>(set[at]); };
  const bool complement = set[1] == '^';
  const std::size_t end = set.size() - 1;
  for (std::size_t at = complement ? 2 : 1; at < end; ++at) {
    bool found = byte(at) == character;
    if (set[at] == '%') {
      found = matches_escape(byte(++at), character);
    } else if (at + 2 < end && set[at + 1] == '-') {
      found = byte(at) <= character && character <= byte(at + 2);
      at += 2;
    }
    if (found) return !complement;
  }
  return complement;
}

bool is_capture_number(char letter) { return letter >= '0' && letter <= '9'; }

}  // namespace

LuaPattern::LuaPattern(std::string_view pattern, std::string_view text)
    : pattern_(pattern), text_(text) {
  const auto refers_back = [](char one, char next) {
    return one == '%' && is_capture_number(next);
  };
  has_back_reference_ = std::ranges::adjacent_find(pattern, refers_back) != pattern.end();
}

std::optional<std::size_t> LuaPattern::match_at(std::size_t start, TimeBudget& budget) {
  budget_ = &budget;
  captured_ = 0;
  return match(0, start) && error_ == nullptr ? std::optional(end_) : std::nullopt;
}

bool LuaPattern::fail(const char* error) {
  if (error_ == nullptr) error_ = error;
  return false;
}

void LuaPattern::count_steps(std::size_t steps) {
  constexpr std::size_t steps_between_checks = 4096;
  steps_ += steps;
  if (steps_ < steps_between_checks) return;
  steps_ = 0;
  if (budget_->is_spent()) fail("out of time");
}

LuaPattern::CharacterClass LuaPattern::class_at(std::size_t item) {
  std::size_t last = item;
  if (pattern_[item] == '%') {
    ++last;
  } else if (pattern_[item] == '[') {
    const std::size_t first_member = item + (pattern_.substr(item).starts_with("[^") ? 2 : 1);
    last = first_member;
    while (last < pattern_.size() && (last == first_member || pattern_[last] != ']')) {
      last += pattern_[last] == '%' ? 2U : 1U;
    }
    count_steps(last - item);
  }
  if (last < pattern_.size()) return {&pattern_[item], last + 1 - item};
  fail(pattern_[item] == '%' ? "malformed pattern (ends with '%')"
                             : "malformed pattern (missing ']')");
  return {};
}

bool LuaPattern::accepts(CharacterClass wanted, std::size_t at) {
  count_steps(wanted.size());
  if (at >= text_.size() || error_ != nullptr) return false;
  if (wanted.size() == 1) return wanted[0] == text_[at] || wanted[0] == '.';
  const auto character = static_cast<unsigned char>(text_[at]);
  return wanted[0] == '%' ? matches_escape(static_cast<unsigned char>(wanted[1]), character)
                          : matches_set(wanted, character);
}

bool LuaPattern::match(std::size_t item, std::size_t at) {
  constexpr int deepest = 200;  // As in Lua.
  if (depth_ == deepest) return fail("pattern too complex");
  ++depth_;
  const bool matched = match_items(item, at);
  --depth_;
  return matched;
}

bool LuaPattern::match_items(std::size_t item, std::size_t at) {
  const std::size_t size = pattern_.size();
  for (count_steps(1); item < size && error_ == nullptr; count_steps(1)) {
    const char first = pattern_[item];
    const char escaped = first == '%' && item + 1 < size ? pattern_[item + 1] : '\0';
    if (first == '(') return open_capture(item, at);
    if (first == ')') return close_capture(item, at);
    bool matched = true;
    if (first == '$' && item + 1 == size) {
      matched = at == text_.size();
      ++item;
    } else if (escaped == 'b') {
      matched = skip_balanced(item, at);
    } else if (escaped == 'f') {
      matched = skip_frontier(item, at);
    } else if (is_capture_number(escaped)) {
      matched = skip_back_reference(item, at);
    } else {
      const CharacterClass wanted = class_at(item);
      item += wanted.size();
      const char suffix = item < size ? pattern_[item] : '\0';
      const bool accepted = accepts(wanted, at);
      if (suffix != '?' && suffix != '*' && suffix != '-' && suffix != '+') {
        matched = accepted;
        ++at;
      } else if (accepted && suffix != '?') {
        return match_repeat(item, wanted, suffix == '+' ? at + 1 : at);
      } else if (accepted && match(item + 1, at + 1)) {
        return true;
      } else {
        matched = suffix != '+';
        ++item;
      }
    }
    if (!matched) return false;
  }
  end_ = at;
  return error_ == nullptr;
}

// `item` is at the *, + or -. No position at which the rest has failed is tried again, which makes
// the usual patterns linear.
bool LuaPattern::match_repeat(std::size_t item, CharacterClass repeated, std::size_t at) {
  FailedRange& failed = failed_[item % most_failed_ranges];
  const FailedRange known = failed.item == item ? failed : FailedRange{item, text_.size() + 1, 0};
  if (known.first <= at && at <= known.last) return false;
  const bool shortest_first = pattern_[item] == '-';
  std::size_t last = at;
  bool joins_known = false;
  for (;; ++last) {
    if (shortest_first && match(item + 1, last)) return true;
    if (!accepts(repeated, last)) break;
    joins_known = last + 1 == known.first;
    if (joins_known) break;
  }
  for (std::size_t next = last + 1; !shortest_first && next > at && error_ == nullptr; --next) {
    if (match(item + 1, next - 1)) return true;
  }
  if (!has_back_reference_) failed = {item, at, joins_known ? known.last : last};
  return false;
}

bool LuaPattern::open_capture(std::size_t item, std::size_t at) {
  if (captured_ == most_captures) return fail("too many captures");
  const bool is_position = pattern_.substr(item).starts_with("()");
  captures_[captured_++] = {is_position ? Capture::Kind::position : Capture::Kind::open, at, 0};
  if (match(item + (is_position ? 2 : 1), at)) return true;
  --captured_;
  return false;
}

bool LuaPattern::close_capture(std::size_t item, std::size_t at) {
  for (std::size_t number = captured_; number > 0; --number) {
    Capture& capture = captures_[number - 1];
    if (capture.kind != Capture::Kind::open) continue;
    capture = {Capture::Kind::text, capture.start, at - capture.start};
    if (match(item + 1, at)) return true;
    capture.kind = Capture::Kind::open;
    return false;
  }
  return fail("invalid pattern capture");
}

bool LuaPattern::skip_balanced(std::size_t& item, std::size_t& at) {
  if (item + 4 > pattern_.size()) return fail("malformed pattern (missing arguments to '%b')");
  const char opening = pattern_[item + 2];
  const char closing = pattern_[item + 3];
  item += 4;
  if (at == text_.size() || text_[at] != opening) return false;
  const std::size_t start = at++;
  std::size_t open = 1;
  for (; open > 0 && at < text_.size(); ++at) {
    if (text_[at] == closing) {
      --open;
    } else if (text_[at] == opening) {
      ++open;
    }
  }
  count_steps(at - start);
  return open == 0;
}

bool LuaPattern::skip_frontier(std::size_t& item, std::size_t at) {
  if (!pattern_.substr(item).starts_with("%f[")) return fail("missing '[' after '%f' in pattern");
  const CharacterClass set = class_at(item + 2);
  if (set.empty()) return false;
  item += 2 + set.size();
  const auto before = static_cast<unsigned char>(at > 0 ? text_[at - 1] : '\0');
  const auto after = static_cast<unsigned char>(at < text_.size() ? text_[at] : '\0');
  return !matches_set(set, before) && matches_set(set, after);
}

bool LuaPattern::skip_back_reference(std::size_t& item, std::size_t& at) {
  const auto number = static_cast<std::size_t>(pattern_[item + 1] - '0');
  item += 2;
  if (number == 0 || number > captured_ || captures_[number - 1].kind == Capture::Kind::open) {
    return fail("invalid capture index in pattern");
  }
  const auto [kind, start, length] = captures_[number - 1];
  count_steps(length);
  if (kind != Capture::Kind::text || !text_.substr(at).starts_with(text_.substr(start, length))) {
    return false;
  }
  at += length;
  return true;
}

}  // namespace spolicy
