#include "spank/policy/model/value.hpp"

#include <fmt/core.h>

#include <charconv>
#include <type_traits>

#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"

namespace spolicy {
namespace {

std::optional<Count> whole_number(std::string_view text) {
  Count number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  if (parsed.ec != std::errc{} || parsed.ptr != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<Date> calendar_date(std::string_view text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return std::nullopt;
  const auto part = [text](std::size_t start, std::size_t length) {
    return static_cast<int>(whole_number(text.substr(start, length)).value_or(0));
  };
  const Date date{part(0, 4), part(5, 2), part(8, 2)};
  const bool valid =
      date.year > 0 && date.month >= 1 && date.month <= 12 && date.day >= 1 && date.day <= 31;
  return valid ? std::optional(date) : std::nullopt;
}

}  // namespace

std::string_view describe_type(Type type) {
  switch (type) {
    case Type::flag:
      return "true or false";
    case Type::count:
      return "a whole number";
    case Type::time:
      return "a time, such as \"1-12:00:00\" or 90 (minutes)";
    case Type::size:
      return "a size, such as \"500G\" or 2048 (MiB)";
    case Type::date:
      return "a date, such as 2027-01-31";
    case Type::text:
    case Type::list:
      break;
  }
  return "a string";
}

std::string to_text(const Value& value) {
  return std::visit(
      []<class Held>(const Held& held) -> std::string {
        if constexpr (std::is_same_v<Held, bool>) {
          return held ? "true" : "false";
        } else if constexpr (std::is_same_v<Held, Count>) {
          return std::to_string(held);
        } else if constexpr (std::is_same_v<Held, Date>) {
          return fmt::format("{:04}-{:02}-{:02}", held.year, held.month, held.day);
        } else if constexpr (std::is_same_v<Held, std::string>) {
          return held;
        } else if constexpr (std::is_same_v<Held, List>) {
          return join(held, ",");
        } else {
          return to_text(held);
        }
      },
      value);
}

std::optional<Value> parse_value(Type type, std::string_view text) {
  switch (type) {
    case Type::flag:
      if (text != "true" && text != "false") return std::nullopt;
      return text == "true";
    case Type::count:
      return whole_number(text);
    case Type::time:
      return parse_time(text);
    case Type::size:
      if (equal_ignoring_case(text, "unlimited")) return Mebibytes::everything();
      return parse_memory(text);
    case Type::date:
      return calendar_date(text);
    case Type::list: {
      const auto pieces = split(text, ',');
      return List(pieces.begin(), pieces.end());
    }
    case Type::text:
      break;
  }
  return std::string(text);
}

bool is_there(const std::optional<Value>& value) {
  if (!value) return false;
  if (const auto* flag = std::get_if<bool>(&*value)) return *flag;
  if (const auto* count = std::get_if<Count>(&*value)) return *count != 0;
  if (const auto* list = std::get_if<List>(&*value)) return !list->empty();
  return true;
}

}  // namespace spolicy
