// The size and throttle of --array.
#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/request/request.hpp"

namespace spolicy {
namespace {

constexpr Count highest_array_index = 4'000'000;  // MaxArraySize can be no higher.
constexpr std::size_t longest_array_text = 4096;  // Slurm refuses a longer one.

struct IndexRange {
  Count first;
  Count last;
  Count step;

  // Ranges with the same step and the same remainder are on one track, and can be merged.
  [[nodiscard]] auto track() const { return std::tuple(step, first % step); }
  [[nodiscard]] Count size() const { return saturating_sum((last - first) / step, 1); }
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

std::vector<IndexRange> merge_tracks(std::vector<IndexRange> ranges) {
  std::ranges::sort(ranges, {}, [](const auto& one) { return std::pair(one.track(), one.first); });
  std::vector<IndexRange> merged;
  for (const auto& range : ranges) {
    if (!merged.empty() && merged.back().track() == range.track() &&
        range.first <= merged.back().last) {
      merged.back().last = std::max(merged.back().last, range.last);
    } else {
      merged.push_back(range);
    }
  }
  return merged;
}

Count sum_of_sizes(const std::vector<IndexRange>& ranges) {
  Count sum = 0;
  for (const auto& range : ranges) sum = saturating_sum(sum, range.size());
  return sum;
}

// Ranges with different steps may share indexes. If those are too many to mark one by one, the
// result is an upper bound.
Count count_indexes(const std::vector<IndexRange>& ranges) {
  constexpr Count most_to_mark = 1 << 18;
  const Count highest = std::ranges::max(ranges, {}, &IndexRange::last).last;
  const Count sum = sum_of_sizes(ranges);
  if (ranges.front().step == ranges.back().step || highest > highest_array_index) return sum;
  if (sum > most_to_mark) {
    return std::min(sum, highest - std::ranges::min(ranges, {}, &IndexRange::first).first + 1);
  }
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
  if (indexes.size() > longest_array_text) return sum_of_sizes(ranges);
  return count_indexes(merge_tracks(std::move(ranges)));
}

std::optional<Count> array_throttle(std::string_view indexes) {
  Cursor text{indexes};
  text.take_field("%");
  const Count throttle = static_cast<std::int32_t>(take_index(text));  // Slurm reads an int.
  return throttle > 0 ? std::optional(throttle) : std::nullopt;
}

}  // namespace spolicy
