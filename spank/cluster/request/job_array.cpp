// The size and throttle of --array.
#include <algorithm>
#include <tuple>
#include <vector>

#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/request/request.hpp"

namespace spolicy {
namespace {

constexpr Count highest_array_index = 4'000'000;  // MaxArraySize can be no higher.

struct IndexRange {
  Count first;
  Count last;
  Count step;

  // Ranges with the same step and the same remainder are on one track, and can be merged.
  [[nodiscard]] auto track() const { return std::tuple(step, first % step); }
  [[nodiscard]] Count size() const { return saturating_sum((last - first) / step, 1); }
};

// Slurm reads each number with strtol, which takes blanks and a plus, and gives 0 for no digits.
Count take_index(Cursor& text) {
  text.take_while(white_space);
  text.skip("+");
  const Count index = take_count(text.rest).value_or(0);
  text.skip("]");
  return index;
}

std::optional<IndexRange> index_range(Cursor text) {
  if (text.at_one_of("-")) return std::nullopt;
  text.skip("[");
  const Count first = take_index(text);
  IndexRange range{first, first, 1};
  if (text.skip("-")) {
    range.last = take_index(text);
    if (text.skip(":")) range.step = take_index(text);
  }
  if (range.last < first || range.step == 0 || !(text.done() || text.skip("%"))) return {};
  return range;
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

Count count_indexes(const std::vector<IndexRange>& ranges) {
  const Count highest = std::ranges::max(ranges, {}, &IndexRange::last).last;
  Count count = 0;
  if (ranges.front().step == ranges.back().step || highest > highest_array_index) {
    for (const auto& range : ranges) count = saturating_sum(count, range.size());
    return count;
  }
  // Ranges with different steps may share indexes.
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
  return count_indexes(merge_tracks(std::move(ranges)));
}

std::optional<Count> array_throttle(std::string_view indexes) {
  Cursor text{indexes};
  text.take_field("%");
  const Count throttle = take_index(text);
  return throttle > 0 ? std::optional(throttle) : std::nullopt;
}

}  // namespace spolicy
