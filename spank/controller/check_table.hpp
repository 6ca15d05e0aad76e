// A policy's checks as one flat table of tests, each of which names the next.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "spank/policy/match.hpp"

namespace spolicy {

struct CheckTable {
  using Index = std::uint32_t;
  // The two ends of a walk through the tests.
  static constexpr Index no_check_fires = std::numeric_limits<Index>::max();
  static constexpr Index one_may_fire = no_check_fires - 1;

  // A value, or an index into `facts`.
  using Operand = std::variant<Value, Index>;
  enum class Bounded : std::uint8_t { no, including, excluding };

  // An Entry. Its operands are the bounds that it has, the lower one first, and then its choices.
  struct Test {
    const Matcher* patterns;  // None if it has no glob, regular expression or file.
    Index fact;
    Index first_operand;
    Index operands_end;
    Use use;
    std::optional<bool> present;
    Bounded below;
    Bounded above;

    bool wanted;      // Whether it is in the job's favour that the entry holds.
    Index if_so;      // The next test, if it is surely as wanted.
    Index otherwise;  // Also if that cannot be told.
  };

  Index start = no_check_fires;
  std::vector<Test> tests;
  std::vector<Operand> operands;
  std::vector<const Fact*> facts;  // Each once.
};

// It points into the checks. No exemption, and no Lua, ever counts in the job's favour.
CheckTable check_table(std::span<const Rule* const> checks);

}  // namespace spolicy
