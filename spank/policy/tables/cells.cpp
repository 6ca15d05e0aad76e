#include "spank/policy/tables/cells.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

#include "parser/values/cursor.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

std::optional<Value> flag_in_cell(std::string_view cell) {
  if (is_keyword(cell, {"true", "yes", "y", "1"})) return true;
  if (is_keyword(cell, {"false", "no", "n", "0"})) return false;
  return std::nullopt;
}

List list_in_cell(std::string_view cell) {
  List elements;
  for (Cursor rest{cell}; !rest.done();) {
    const std::string_view element = trim_list_entry(rest.take_field(",;\r\n"));
    if (!element.empty()) elements.emplace_back(element);
  }
  return elements;
}

// R and awk write 100000 as "1e+05".
std::optional<Value> count_with_exponent(const std::string& cell) {
  constexpr double largest = 1e18;
  char* end = nullptr;
  const double number = std::strtod(cell.c_str(), &end);
  if (!made_of(cell, "0123456789.eE+-") || *end != '\0' || std::abs(number) > largest)
    return std::nullopt;
  return static_cast<Count>(number);
}

// The fraction is dropped. "1.000" and "1,000" are not taken, since each is one in some countries
// and a thousand in others.
std::optional<Value> count_in_cell(std::string_view cell) {
  if (cell.find_first_of("eE") != std::string_view::npos)
    return count_with_exponent(std::string(cell));
  const std::size_t mark = cell.find_first_of(".,");
  if (mark == std::string_view::npos) return parse_value(Type::count, cell);
  const std::string_view whole = cell.substr(0, mark);
  const std::string_view digits = whole.substr(whole.starts_with('-') ? 1 : 0);
  const std::string_view fraction = cell.substr(mark + 1);
  if (fraction.empty() || !made_of(fraction, decimal_digits)) return std::nullopt;
  // bc writes a half as ".5".
  if (digits.empty()) return Count{0};
  if (fraction.size() == 3 && digits.size() <= 3 && !digits.starts_with('0')) return std::nullopt;
  return parse_value(Type::count, whole);
}

bool may_have_thousands_separator(std::string_view cell) {
  // The last two are the apostrophe and the narrow space of Swiss and French spreadsheets.
  for (const std::string_view mark : {".", ",", "'", " ", "\u00A0", "\u2019", "\u202F"}) {
    const std::size_t at = cell.find(mark);
    if (at == std::string_view::npos) continue;
    const std::string_view group = cell.substr(at + mark.size(), 3);
    if (group.size() == 3 && made_of(group, decimal_digits)) return true;
  }
  return false;
}

}  // namespace

std::optional<Value> value_in_cell(const Column& column, std::string_view cell) {
  constexpr std::size_t longest_shown = 80;
  if (cell.empty()) return std::nullopt;
  if (column.type == Type::list) return list_in_cell(cell);
  auto value = column.type == Type::flag    ? flag_in_cell(cell)
               : column.type == Type::count ? count_in_cell(cell)
                                            : parse_value(column.type, cell);
  if (value) return value;
  const std::string shown = shortened(cell, longest_shown);
  if (column.type == Type::count && may_have_thousands_separator(cell)) {
    throw RuleFault({.message = fmt::format("{} is \"{}\", which may have a thousands separator",
                                            column.name, shown),
                     .hint = "Write it with no separator, and with at most two decimals."});
  }
  const std::string_view wanted =
      column.type == Type::count ? "a number" : describe_type(column.type);
  throw RuleFault({.message = fmt::format("{} takes {}, not \"{}\"", column.name, wanted, shown)});
}

}  // namespace spolicy
