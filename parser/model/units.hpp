// Times and sizes. Either may be "everything", as in --time=UNLIMITED and --mem=0.
#pragma once

#include <compare>
#include <cstdint>

namespace spolicy {

using Count = std::int64_t;

template <class Unit>
struct Amount {
  // Declared first, so that "everything" orders above every number.
  bool unlimited = false;
  Count count = 0;

  static constexpr Amount of(Count number) { return {false, number}; }
  static constexpr Amount everything() { return {true, 0}; }
  friend bool operator==(Amount, Amount) = default;
  friend std::strong_ordering operator<=>(Amount, Amount) = default;
};

using Minutes = Amount<struct MinuteUnit>;
using Mebibytes = Amount<struct MebibyteUnit>;

}  // namespace spolicy
