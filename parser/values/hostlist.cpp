#include "parser/values/hostlist.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

constexpr std::size_t max_host_digits = 18;  // More would not fit in a Count.
// All ranges of a name but the last are expanded: "rack[1-4]n[1-99]" becomes "rack1n[1-99]" and
// three more. This limits the memory that the expansion takes.
constexpr std::size_t max_expanded_bytes = std::size_t{1} << 22;

struct NumberRange {
  Count first;
  Count last;
  std::size_t width;  // Shorter numbers are padded with zeros.
};

// Consecutive hosts whose names differ only in a final number of a fixed length. "n1[0-5]" and
// "n[10-15]" both become {"n", 2, 10, 15}.
struct HostRange {
  std::string prefix;
  std::size_t digits;
  Count first;
  Count last;

  [[nodiscard]] auto name_pattern() const { return std::tie(prefix, digits); }
  bool operator<(const HostRange& other) const {
    return std::tie(prefix, digits, first) < std::tie(other.prefix, other.digits, other.first);
  }
};

Count power_of_ten(std::size_t exponent) {
  Count power = 1;
  for (; exponent > 0; --exponent) power *= 10;
  return power;
}

// Slurm takes blanks and a sign before either number, and any text after the first of two. All
// that stands before the dash counts for the width, so "+1-3" is 01, 02 and 03.
std::optional<std::vector<NumberRange>> number_ranges(std::string_view text) {
  std::vector<NumberRange> ranges;
  for (const auto written : split(text, ',')) {
    Cursor high{written};
    std::string_view low = high.take_field("-");
    const std::size_t width = low.size();
    const auto first = take_unsigned(low);
    const bool is_single = high.done();
    const auto last = is_single ? first : take_unsigned(high.rest);
    if (!first || !last || !(is_single ? low : high.rest).empty() || *first > *last ||
        width > max_host_digits || std::cmp_greater_equal(*last, power_of_ten(max_host_digits))) {
      return {};
    }
    ranges.push_back({static_cast<Count>(*first), static_cast<Count>(*last), width});
  }
  if (ranges.empty()) return {};
  return ranges;
}

// Calls `visit` for each name with its ranges, such as "n[1,3]", until that gives false.
template <class Visit>
bool for_each_name(std::string_view list, const Visit& visit) {
  constexpr std::string_view separators = ", \t\n";
  const std::size_t after_brackets = list.size() - (list.rfind(']') + 1);
  for (Cursor names{list}; !names.done();) {
    const bool has_ranges = names.rest.size() > after_brackets;
    // Before 24.05, Slurm ignores a bracket that opens a name and is never closed.
    if (!has_ranges) names.skip("[");
    const auto name =
        has_ranges ? names.take_field_outside(separators, '[', ']') : names.take_field(separators);
    if (!name.empty() && !visit(name)) return false;
  }
  return true;
}

struct ListSize {
  Count hosts = 0;  // With repeats.
  Count work = 0;   // About how many ranges it takes to find the repeats.
  bool is_malformed = false;
};

// It expands nothing. Gives nothing for a malformed name.
std::optional<ListSize> size_of_name(std::string_view name) {
  constexpr Count most_prefixes = 65536;  // Slurm's limit for each range of a name but the last.
  ListSize size{1, 1};
  for (Cursor rest{name}; !rest.done();) {
    rest.take(rest.rest.find_first_of("[]"));
    if (rest.done()) return ListSize{size.hosts, size.hosts};
    if (!rest.skip("[") || !has_part(rest.rest, "]")) return std::nullopt;
    const auto ranges = number_ranges(rest.take_field("]"));
    if (!ranges) return std::nullopt;
    Count numbers = 0;
    for (const auto& each : *ranges) numbers = saturating_sum(numbers, each.last - each.first + 1);
    if (numbers > most_prefixes && has_part(rest.rest, "[")) return std::nullopt;
    size = {saturating_product(size.hosts, numbers),
            saturating_product(size.hosts, std::ssize(*ranges))};
  }
  return size;
}

ListSize size_of_list(std::string_view list) {
  ListSize sum;
  for_each_name(list, [&sum](std::string_view name) {
    const ListSize size = size_of_name(name).value_or(ListSize{.is_malformed = true});
    sum = {saturating_sum(sum.hosts, size.hosts), saturating_sum(sum.work, size.work),
           sum.is_malformed || size.is_malformed};
    return true;
  });
  return sum;
}

// `prefix`, then the numbers from `first` to `last`, each written with `digits` digits.
HostRange host_range(std::string_view prefix, std::size_t digits, Count first, Count last) {
  const std::size_t trailing = prefix.size() - (prefix.find_last_not_of(decimal_digits) + 1);
  const std::size_t taken = std::min(trailing, max_host_digits - digits);
  std::string_view high_digits = prefix.substr(prefix.size() - taken);
  const Count base = take_count(high_digits).value_or(0) * power_of_ten(digits);
  return {std::string(prefix.substr(0, prefix.size() - taken)), taken + digits, base + first,
          base + last};
}

// `host` holds what comes before `name`.
bool visit_hosts(std::string& host, std::string_view name,
                 const std::function<bool(const std::string&)>& visit) {
  const auto open = name.find('[');
  host += name.substr(0, open);
  if (open == std::string_view::npos) return visit(host);
  const auto close = name.find(']', open);
  constexpr std::size_t longest_host = 1024;
  if (close == std::string_view::npos || host.size() > longest_host) return false;
  const auto ranges = number_ranges(name.substr(open + 1, close - open - 1));
  if (!ranges) return false;
  const std::size_t prefix = host.size();
  for (const auto& range : *ranges) {
    for (Count number = range.first; number <= range.last; ++number) {
      const std::string digits = std::to_string(number);
      host.resize(prefix);
      host.append(range.width - std::min(range.width, digits.size()), '0').append(digits);
      if (!visit_hosts(host, name.substr(close + 1), visit)) return false;
    }
  }
  return true;
}

// The ranges in order, with adjacent and overlapping ones merged.
std::vector<HostRange> merged(std::vector<HostRange> hosts) {
  std::sort(hosts.begin(), hosts.end());
  std::vector<HostRange> ranges;
  for (auto& range : hosts) {
    if (!ranges.empty() && ranges.back().name_pattern() == range.name_pattern() &&
        range.first <= ranges.back().last + 1) {
      ranges.back().last = std::max(ranges.back().last, range.last);
    } else {
      ranges.push_back(std::move(range));
    }
  }
  return ranges;
}

std::optional<std::vector<HostRange>> parse_host_list(std::string_view list) {
  std::vector<HostRange> hosts;
  std::size_t expanded_bytes = 0;
  const auto add = [&](const std::string& prefix, const NumberRange& range) {
    hosts.push_back(host_range(prefix, range.width, range.first, range.last));
    return (expanded_bytes += prefix.size() + 1) <= max_expanded_bytes;
  };
  const auto add_name = [&](std::string_view name) {
    const std::size_t open = name.ends_with(']') ? name.rfind('[') : name.size();
    if (open == std::string_view::npos) return false;
    const auto ranges = open == name.size()
                            ? std::vector<NumberRange>{{0, 0, 0}}
                            : number_ranges(name.substr(open + 1, name.size() - open - 2));
    const bool is_expanded = name.find('[') < open;
    std::string start;
    if (!ranges) return false;
    return visit_hosts(start, name.substr(0, open), [&](const std::string& prefix) {
      if (is_expanded) expanded_bytes += sizeof(std::string);
      for (auto [first, last, digits] : *ranges) {
        for (; first <= last; ++digits) {
          const auto next = power_of_ten(digits);
          if (!add(prefix, {first, std::min(last, next - 1), digits})) return false;
          first = next;
        }
      }
      return !has_part(prefix, "]");
    });
  };
  if (!for_each_name(list, add_name)) return std::nullopt;
  return merged(std::move(hosts));
}

bool covers(const std::vector<HostRange>& ranges, const HostRange& part) {
  auto found = std::upper_bound(ranges.begin(), ranges.end(), part);
  if (found == ranges.begin()) return false;
  --found;
  return found->name_pattern() == part.name_pattern() && found->last >= part.last;
}

}  // namespace

bool for_each_host(std::string_view list, const std::function<bool(const std::string&)>& visit) {
  return for_each_name(list, [&visit](std::string_view name) {
    std::string host;
    return visit_hosts(host, name, visit);
  });
}

std::optional<Count> count_hosts(std::string_view list) {
  constexpr Count most_work = 8192;
  const auto size = size_of_list(list);
  if (size.is_malformed) return std::nullopt;
  const auto ranges = size.work <= most_work ? parse_host_list(list) : std::nullopt;
  if (!ranges) return size.hosts;
  Count count = 0;
  for (const auto& range : *ranges) count = saturating_sum(count, range.last - range.first + 1);
  return count;
}

Count count_hosts_with_repeats(std::string_view list) { return size_of_list(list).hosts; }

bool names_only_hosts(std::string_view list) {
  return Cursor{list}.take_field_outside("/{", '[', ']').size() == list.size();
}

bool contains_host(std::string_view list, std::string_view host) {
  const auto ranges = parse_host_list(list);
  return ranges && covers(*ranges, host_range(host, 0, 0, 0));
}

bool contains_hosts(std::string_view list, std::string_view part) {
  const auto ranges = parse_host_list(list);
  const auto wanted = parse_host_list(part);
  return ranges && wanted &&
         std::all_of(wanted->begin(), wanted->end(),
                     [&ranges](const HostRange& range) { return covers(*ranges, range); });
}

}  // namespace spolicy
