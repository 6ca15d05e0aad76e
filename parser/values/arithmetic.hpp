// Reads and combines counts that come from users. The arithmetic stops at the largest Count and
// never wraps.
#pragma once

#include <limits>
#include <optional>
#include <string_view>

#include "parser/model/units.hpp"

namespace spolicy {

constexpr Count saturating_sum(Count left, Count right) {
  Count sum = 0;
  return __builtin_add_overflow(left, right, &sum) ? std::numeric_limits<Count>::max() : sum;
}

constexpr Count saturating_product(Count left, Count right) {
  Count product = 0;
  return __builtin_mul_overflow(left, right, &product) ? std::numeric_limits<Count>::max()
                                                       : product;
}

// The largest share when `total` is spread evenly over `parts`, which is at least 1.
constexpr Count largest_share(Count total, Count parts) {
  return total / parts + (total % parts == 0 ? 0 : 1);
}

// Takes the digits that `text` starts with, if there are any.
constexpr std::optional<Count> take_count(std::string_view& text) {
  std::optional<Count> number;
  for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1)) {
    number = saturating_sum(saturating_product(number.value_or(0), 10), text[0] - '0');
  }
  return number;
}

}  // namespace spolicy
