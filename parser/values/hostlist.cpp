#include "parser/values/hostlist.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "parser/values/arithmetic.hpp"
#include "parser/values/text.hpp"

namespace spolicy {
namespace {

constexpr std::size_t most_host_digits = 18;  // They fit a Count.
// Only a name's last range stays a range: "rack[1-4]n[1-99]" is four of them. This bounds the rest.
constexpr std::size_t most_expanded_bytes = std::size_t{1} << 22;

struct NumberRange {
  Count first;
  Count last;
  std::size_t width;  // Shorter numbers are padded with zeros.
};

// Hosts that differ only in a last number of a fixed length. "n1[0-5]" and "n[10-15]" are one run.
struct HostRun {
  std::string stem;
  std::size_t digits;
  Count first;
  Count last;

  [[nodiscard]] auto family() const { return std::tie(stem, digits); }
  bool operator<(const HostRun& other) const {
    return std::tie(stem, digits, first) < std::tie(other.stem, other.digits, other.first);
  }
};

std::optional<std::vector<NumberRange>> number_ranges(std::string_view text) {
  std::vector<NumberRange> ranges;
  for (auto piece : split(text, ',')) {
    const std::size_t width = std::min(piece.find('-'), piece.size());
    if (width > most_host_digits || piece.size() - width > most_host_digits + 1) return {};
    const auto first = take_count(piece);
    auto last = first;
    if (piece.starts_with('-')) {
      piece.remove_prefix(1);
      last = take_count(piece);
    }
    if (!first || !last || !piece.empty() || *first > *last) return {};
    ranges.push_back({*first, *last, width});
  }
  if (ranges.empty()) return {};
  return ranges;
}

Count power_of_ten(std::size_t exponent) {
  Count power = 1;
  for (; exponent > 0; --exponent) power *= 10;
  return power;
}

// `prefix`, then the numbers from `first` to `last`, each written with `digits` digits.
HostRun host_run(std::string_view prefix, std::size_t digits, Count first, Count last) {
  const std::size_t trailing = prefix.size() - (prefix.find_last_not_of("0123456789") + 1);
  const std::size_t taken = std::min(trailing, most_host_digits - digits);
  std::string_view high_digits = prefix.substr(prefix.size() - taken);
  const Count base = take_count(high_digits).value_or(0) * power_of_ten(digits);
  return {std::string(prefix.substr(0, prefix.size() - taken)), taken + digits, base + first,
          base + last};
}

class HostReader {
 public:
  bool read_name(std::string_view name) {
    std::vector<std::string> prefixes{""};
    for (auto open = name.find('['); open != std::string_view::npos; open = name.find('[')) {
      const auto close = name.find(']');
      if (close == std::string_view::npos || close < open) return false;
      const auto ranges = number_ranges(name.substr(open + 1, close - open - 1));
      if (!ranges || !append(prefixes, name.substr(0, open))) return false;
      name.remove_prefix(close + 1);
      if (name.empty()) return add_runs(prefixes, *ranges);
      if (!expand(prefixes, *ranges)) return false;
    }
    if (name.find(']') != std::string_view::npos || !append(prefixes, name)) return false;
    for (const auto& host : prefixes) runs_.push_back(host_run(host, 0, 0, 0));
    return true;
  }

  // Sorted, and no two touch.
  std::vector<HostRun> merged() && {
    std::sort(runs_.begin(), runs_.end());
    std::vector<HostRun> runs;
    for (auto& run : runs_) {
      if (!runs.empty() && runs.back().family() == run.family() &&
          run.first <= runs.back().last + 1) {
        runs.back().last = std::max(runs.back().last, run.last);
      } else {
        runs.push_back(std::move(run));
      }
    }
    return runs;
  }

 private:
  bool spend(std::size_t bytes) { return (spent_ += bytes) <= most_expanded_bytes; }

  bool append(std::vector<std::string>& prefixes, std::string_view text) {
    if (!spend(prefixes.size() * text.size())) return false;
    for (auto& prefix : prefixes) prefix += text;
    return true;
  }

  bool expand(std::vector<std::string>& prefixes, const std::vector<NumberRange>& ranges) {
    std::vector<std::string> longer;
    for (const auto& prefix : prefixes) {
      for (const auto& range : ranges) {
        for (Count number = range.first; number <= range.last; ++number) {
          longer.push_back(fmt::format("{}{:0{}}", prefix, number, range.width));
          if (!spend(longer.back().size() + sizeof(std::string))) return false;
        }
      }
    }
    prefixes = std::move(longer);
    return true;
  }

  bool add_runs(const std::vector<std::string>& prefixes, const std::vector<NumberRange>& ranges) {
    for (const auto& prefix : prefixes) {
      for (auto [first, last, digits] : ranges) {
        for (; first <= last; first = power_of_ten(digits++)) {
          if (!spend(prefix.size() + 1)) return false;
          runs_.push_back(
              host_run(prefix, digits, first, std::min(last, power_of_ten(digits) - 1)));
        }
      }
    }
    return true;
  }

  std::vector<HostRun> runs_;
  std::size_t spent_ = 0;
};

std::size_t host_name_length(std::string_view list) {
  bool in_brackets = false;
  for (std::size_t length = 0; length < list.size(); ++length) {
    const char letter = list[length];
    if (letter == '[' || letter == ']') in_brackets = letter == '[';
    if (!in_brackets && std::string_view(", \t\n").find(letter) != std::string_view::npos) {
      return length;
    }
  }
  return list.size();
}

std::optional<std::vector<HostRun>> host_runs(std::string_view list) {
  HostReader reader;
  while (!list.empty()) {
    const auto name = list.substr(0, host_name_length(list));
    if (!name.empty() && !reader.read_name(name)) return std::nullopt;
    list.remove_prefix(std::min(name.size() + 1, list.size()));
  }
  return std::move(reader).merged();
}

bool covers(const std::vector<HostRun>& runs, const HostRun& part) {
  auto found = std::upper_bound(runs.begin(), runs.end(), part);
  if (found == runs.begin()) return false;
  --found;
  return found->family() == part.family() && found->last >= part.last;
}

}  // namespace

std::optional<Count> count_hosts(std::string_view list) {
  const auto runs = host_runs(list);
  if (!runs) return std::nullopt;
  Count count = 0;
  for (const auto& run : *runs) count = saturating_sum(count, run.last - run.first + 1);
  return count;
}

bool contains_host(std::string_view list, std::string_view host) {
  const auto runs = host_runs(list);
  return runs && covers(*runs, host_run(host, 0, 0, 0));
}

bool contains_hosts(std::string_view list, std::string_view part) {
  const auto runs = host_runs(list);
  const auto wanted = host_runs(part);
  return runs && wanted && std::all_of(wanted->begin(), wanted->end(), [&runs](const HostRun& run) {
           return covers(*runs, run);
         });
}

}  // namespace spolicy
