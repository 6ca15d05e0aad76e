// Matches Lua's patterns, as section 6.4.1 of its manual defines them. Lua's own matcher cannot be
// interrupted, and takes cubic time for a pattern as plain as ".*a.*b".
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "spank/policy/model/time_budget.hpp"

namespace spolicy {

// It has no destructor, so a Lua error may jump over it, and Lua may own it.
class LuaPattern {
 public:
  struct Capture {
    enum class Kind : std::uint8_t { open, text, position };
    Kind kind;
    std::size_t start;
    std::size_t length;
  };

  // `pattern` is without the ^ that anchors it.
  LuaPattern(std::string_view pattern, std::string_view text);

  // The end of the match that starts at `start`. After no match, see error().
  std::optional<std::size_t> match_at(std::size_t start, TimeBudget& budget);
  // Null unless the pattern is malformed, or the time is spent.
  [[nodiscard]] const char* error() const { return error_; }
  [[nodiscard]] std::span<const Capture> captures() const { return {captures_.data(), captured_}; }
  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  // The part of the pattern that stands for one character: "a", ".", "%d" or "[a-z]".
  using CharacterClass = std::string_view;
  // The repeat at `item` is known to fail from each position of the text from `first` to `last`.
  struct FailedRange {
    std::size_t item = std::string_view::npos;
    std::size_t first = 0;
    std::size_t last = 0;
  };

  // Each of these matches all of the pattern from `item` on, to the text from `at` on.
  bool match(std::size_t item, std::size_t at);
  bool match_items(std::size_t item, std::size_t at);
  bool open_capture(std::size_t item, std::size_t at);
  bool close_capture(std::size_t item, std::size_t at);
  bool match_repeat(std::size_t item, CharacterClass repeated, std::size_t at);

  // Each of these matches one item, and moves both positions past it.
  bool skip_balanced(std::size_t& item, std::size_t& at);
  bool skip_frontier(std::size_t& item, std::size_t at);
  bool skip_back_reference(std::size_t& item, std::size_t& at);

  // Empty if it is malformed.
  CharacterClass class_at(std::size_t item);
  bool accepts(CharacterClass wanted, std::size_t at);
  void count_steps(std::size_t steps);
  bool fail(const char* error);

  static constexpr std::size_t most_captures = 32;
  static constexpr std::size_t most_failed_ranges = 16;

  std::string_view pattern_;
  std::string_view text_;
  TimeBudget* budget_ = nullptr;
  const char* error_ = nullptr;
  std::size_t end_ = 0;
  std::size_t steps_ = 0;
  int depth_ = 0;
  std::array<Capture, most_captures> captures_{};
  std::size_t captured_ = 0;
  // With a back-reference, whether the rest matches depends on more than the position.
  bool has_back_reference_ = false;
  std::array<FailedRange, most_failed_ranges> failed_{};
};

}  // namespace spolicy
