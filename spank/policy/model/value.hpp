// The value of a fact.
#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "parser/model/units.hpp"

namespace spolicy {

struct Date {
  int year;
  int month;
  int day;
  friend bool operator==(Date, Date) = default;
  friend std::strong_ordering operator<=>(Date, Date) = default;
};

using List = std::vector<std::string>;
using Value = std::variant<bool, Count, Minutes, Mebibytes, Date, std::string, List>;
enum class Type : std::uint8_t { flag, count, time, size, date, text, list };

constexpr bool has_order(Type type) {
  return type == Type::count || type == Type::time || type == Type::size;
}

// A count that is too large to hold stops here, as the CPU-hours of a job with no time limit do.
inline constexpr Count unlimited_count = std::numeric_limits<Count>::max();

// For an error: "a whole number".
std::string_view describe_type(Type type);

// As Slurm writes it; a list is joined by commas.
std::string to_text(const Value& value);
// The reverse of to_text. A bare number is minutes or MiB.
std::optional<Value> parse_value(Type type, std::string_view text);
// False, a count of 0 and an empty list are "not there".
bool is_there(const std::optional<Value>& value);

}  // namespace spolicy
