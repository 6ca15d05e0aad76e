// The size and throttle of --array.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/request/request.hpp"

namespace spolicy {
namespace {

constexpr Count highest_array_index = 4'000'000;  // MaxArraySize can be no higher.

struct IndexRange {
  Count first;
  Count last;
  Count step;
};

// Slurm reads each number with strtol, which takes blanks and a sign, and gives 0 for no digits.
Count take_index(Cursor& text) {
  const auto [index, rest] = leading_number(text.rest);
  text.rest = rest;
  text.skip("]");
  return index.value_or(0);
}

std::optional<IndexRange> index_range(Cursor text) {
  text.skip("[");
  const Count first = take_index(text);
  IndexRange range{first, first, 1};
  if (text.skip("-")) {
    range.last = take_index(text);
    if (text.skip(":")) range.step = take_index(text);
  }
  if (first < 0 || range.last < first || range.step <= 0) return std::nullopt;
  return text.done() || text.skip("%") ? std::optional(range) : std::nullopt;
}

// Ranges may share indexes. If those are too many to mark one by one, the result is an upper bound.
Count count_indexes(std::vector<IndexRange> ranges) {
  constexpr Count most_to_mark = 1 << 18;
  std::ranges::sort(ranges, {}, &IndexRange::first);
  Count sum = 0;
  Count highest = -1;
  bool overlap = false;
  for (const auto& [first, last, step] : ranges) {
    sum = saturating_sum(sum, saturating_sum((last - first) / step, 1));
    overlap = overlap || first <= highest;
    highest = std::max(highest, last);
  }
  if (!overlap || highest > highest_array_index) return sum;
  if (sum > most_to_mark) return std::min(sum, highest - ranges.front().first + 1);
  Count count = 0;
  std::vector<bool> taken(static_cast<std::size_t>(highest) + 1);
  for (const auto& range : ranges) {
    for (Count index = range.first; index <= range.last;
         index = saturating_sum(index, range.step)) {
      auto bit = taken[static_cast<std::size_t>(index)];
      if (!bit) ++count;
      bit = true;
    }
  }
  return count;
}

}  // namespace

std::optional<Count> array_size(std::string_view indexes) {
  std::vector<IndexRange> ranges;
  for (const auto piece : split(indexes, ',')) {
    const auto range = index_range({piece});
    if (!range) return std::nullopt;
    ranges.push_back(*range);
  }
  if (ranges.empty()) return std::nullopt;
  return count_indexes(std::move(ranges));
}

bool array_has_index(std::string_view indexes, Count index) {
  return std::ranges::any_of(split(indexes, ','), [index](std::string_view piece) {
    const auto range = index_range({piece});
    return range && index >= range->first && index <= range->last &&
           (index - range->first) % range->step == 0;
  });
}

std::optional<Count> array_throttle(std::string_view indexes) {
  Cursor text{indexes};
  text.take_field("%");
  const Count throttle = static_cast<std::int32_t>(take_index(text));  // Slurm reads an int.
  return throttle > 0 ? std::optional(throttle) : std::nullopt;
}

}  // namespace spolicy
