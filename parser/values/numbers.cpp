#include "parser/values/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <limits>

#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

constexpr Count largest_int = std::numeric_limits<std::int32_t>::max();
constexpr Count kibi = 1024;

// The fields of H:M:S, M:S or M. Slurm lets the last one be empty only after a dash ("1-").
std::optional<std::vector<Count>> time_fields(std::string_view text) {
  std::vector<Count> fields;
  for (const auto piece : split(text, ':')) {
    if (!made_of(piece, decimal_digits)) return std::nullopt;
    fields.push_back(leading_number(piece).number.value_or(0));
  }
  const auto colons = static_cast<std::size_t>(std::ranges::count(text, ':'));
  if (colons > 2 || (colons > 0 && fields.size() <= colons)) return std::nullopt;
  return fields;
}

// Slurm adds the fields up in an int, and lets it wrap.
std::optional<std::int32_t> seconds_of(std::string_view text) {
  const auto dash = text.find('-');
  const bool has_days = dash != std::string_view::npos;
  const auto days = time_fields(has_days ? text.substr(0, dash) : "");
  auto clock = time_fields(has_days ? text.substr(dash + 1) : text);
  if (!days || !clock || days->size() > 1 || (days->empty() && clock->empty())) return std::nullopt;
  if (has_days && days->empty() && clock->size() > 1) return std::nullopt;
  if (!has_days && clock->size() < 3) clock->insert(clock->begin(), 0);
  clock->resize(3);
  const auto field = [](Count number) { return static_cast<std::uint32_t>(number); };
  // "-5" is scanned as minus five days.
  const std::uint32_t hours = !has_days       ? field((*clock)[0])
                              : days->empty() ? 0U - field((*clock)[0]) * 24
                                              : field(days->front()) * 24 + field((*clock)[0]);
  return static_cast<std::int32_t>((hours * 60 + field((*clock)[1])) * 60 + field((*clock)[2]));
}

// A count with the suffixes k and m. A text without digits gives no number and may still be valid.
std::optional<LeadingNumber> node_count(std::string_view text) {
  auto count = leading_number(text);
  for (const auto& [suffix, factor] : {std::pair{"k", kibi}, std::pair{"m", kibi * kibi}}) {
    if (!count.number || !equal_ignoring_case(count.rest.substr(0, 1), suffix)) continue;
    count.number = std::clamp(*count.number, -largest_int, largest_int + 1) * factor;
    count.rest.remove_prefix(1);
  }
  if (!trim(count.rest).empty()) return std::nullopt;
  if (count.number > largest_int) count.number.reset();
  return count;
}

// "4" or "2-8", as an element of a list of sizes.
std::optional<NodeRange> listed_sizes(std::string_view text) {
  const auto dash = text.find('-');
  const auto least = parse_integer(text.substr(0, dash));
  const auto most = dash == std::string_view::npos ? least : parse_integer(text.substr(dash + 1));
  if (!least || most < least) return std::nullopt;
  return NodeRange{*least, *most};
}

std::optional<NodeRange> node_size_list(std::string_view text) {
  std::optional<NodeRange> range;
  for (const auto piece : split(text, ',')) {
    const auto sizes = listed_sizes(piece);
    if (!sizes) return std::nullopt;
    if (!range) range = sizes;
    range = NodeRange{std::min(range->least, sizes->least), std::max(range->most, sizes->most)};
  }
  return range;
}

// A range with a step, such as "2-9:2". Slurm leaves the upper bound itself out.
std::optional<NodeRange> stepped_sizes(std::string_view text) {
  const auto colon = text.find(':');
  const auto range = listed_sizes(text.substr(0, colon));
  const auto step = parse_integer(text.substr(colon + 1));
  if (!range || range->least == range->most || step < 1) return std::nullopt;
  return NodeRange{range->least, range->most - 1 - (range->most - 1 - range->least) % *step};
}

}  // namespace

LeadingNumber leading_number(std::string_view text) {
  auto digits = text.substr(std::min(text.find_first_not_of(white_space), text.size()));
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  Count number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error == std::errc::invalid_argument) return {std::nullopt, text};
  if (error == std::errc::result_out_of_range) {
    using Limits = std::numeric_limits<Count>;
    number = digits.starts_with('-') ? Limits::min() : Limits::max();
  }
  return {number, digits.substr(static_cast<std::size_t>(end - digits.data()))};
}

std::optional<std::uint64_t> take_unsigned(std::string_view& text) {
  Cursor digits{text};
  digits.take_while(white_space);
  const bool is_negative = !digits.skip("+") && digits.skip("-");
  std::uint64_t number = 0;
  const auto [end, error] =
      std::from_chars(digits.rest.data(), digits.rest.data() + digits.rest.size(), number);
  if (error == std::errc::invalid_argument) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  if (error == std::errc::result_out_of_range) return std::numeric_limits<std::uint64_t>::max();
  return is_negative ? 0 - number : number;
}

std::optional<Minutes> parse_time(std::string_view text) {
  if (text == "-1" || equal_ignoring_case(text, "infinite") ||
      equal_ignoring_case(text, "unlimited")) {
    return Minutes::everything();
  }
  const auto seconds = seconds_of(text);
  if (!seconds) return std::nullopt;
  // A negative time reaches the controller as an unsigned one of thousands of years.
  if (*seconds <= 0) return Minutes::everything();
  return Minutes::of((Count{*seconds} + 59) / 60);
}

std::optional<Mebibytes> parse_memory(std::string_view text) {
  const auto [number, rest] = leading_number(text);
  constexpr Count largest = std::numeric_limits<Count>::max();
  if (!number || *number < 0 || *number == largest) return std::nullopt;
  std::string unit = rest.empty() ? "m" : lower_case(rest);
  if (unit.size() == 2 && unit.ends_with('b')) unit.pop_back();
  if (unit != "k" && unit != "m" && unit != "g" && unit != "t") return std::nullopt;
  const Count factor = unit == "t" ? kibi * kibi : unit == "g" ? kibi : 1;
  if (*number == 0 || *number > largest / factor) return Mebibytes::everything();
  return Mebibytes::of(unit == "k" ? (*number - 1) / kibi + 1 : *number * factor);
}

std::optional<Count> parse_integer(std::string_view text) {
  const auto [number, rest] = leading_number(text);
  if (!rest.empty() || number < -largest_int || number > largest_int) return std::nullopt;
  return number;
}

std::optional<NodeRange> parse_node_range(std::string_view text) {
  if (text.find(':') != std::string_view::npos) return stepped_sizes(text);
  if (text.find(',') != std::string_view::npos) return node_size_list(text);
  const auto dash = text.find('-');
  const auto first = node_count(text.substr(0, dash));
  const auto last = dash == std::string_view::npos ? first : node_count(text.substr(dash + 1));
  if (!first || !last || !last->number) return std::nullopt;
  const Count least = first->number.value_or(1);
  // Slurm ignores an upper bound of 0, and the job gets the lower bound.
  if (last->number == 0) return NodeRange{least, least};
  if (*last->number < least) return std::nullopt;
  return NodeRange{least, *last->number};
}

std::string to_text(Minutes time) {
  if (time.unlimited) return "UNLIMITED";
  const Count hours = time.count / 60;
  const auto clock = fmt::format("{:02}:{:02}:00", hours % 24, time.count % 60);
  return hours < 24 ? clock : fmt::format("{}-{}", hours / 24, clock);
}

std::string to_text(Mebibytes size) {
  if (size.unlimited || size.count == 0) return "0";
  if (size.count % (kibi * kibi) == 0) return fmt::format("{}T", size.count / (kibi * kibi));
  if (size.count % kibi == 0) return fmt::format("{}G", size.count / kibi);
  return fmt::format("{}M", size.count);
}

}  // namespace spolicy
