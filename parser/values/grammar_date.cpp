#include "parser/model/release_differences.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/grammars.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

// Takes from `fewest` to `most` digits.
std::optional<Count> take_digits(Cursor& cursor, std::size_t fewest, std::size_t most) {
  const auto digits = Cursor{cursor.rest.substr(0, most)}.take_while(decimal_digits);
  if (digits.size() < fewest) return std::nullopt;
  return leading_number(cursor.take(digits.size())).number;
}

bool skip_number_within(Cursor& cursor, Count least, Count most) {
  const auto field = take_digits(cursor, 1, 2);
  return field >= least && field <= most;
}

// H:MM[:SS] [AM|PM]
bool skip_clock(Cursor& cursor) {
  const auto skip_minutes_or_seconds = [&cursor] {
    return take_digits(cursor, 2, 2).value_or(60) < 60;
  };
  const auto hour = take_digits(cursor, 1, 2);
  if (hour > 23 || !cursor.skip(":") || !skip_minutes_or_seconds()) return false;
  if (cursor.skip(":") && !skip_minutes_or_seconds()) return false;
  cursor.take_while(white_space);
  return !cursor.skip_keyword({"am", "pm"}) || hour <= 12;
}

// YYYY-MM-DD, or MM[./]DD[./][YY]
bool skip_day(Cursor& cursor) {
  if (cursor.rest.size() > 7 && cursor.rest[4] == '-' && cursor.rest[7] == '-') {
    return take_digits(cursor, 4, 4) && cursor.skip("-") && skip_number_within(cursor, 1, 12) &&
           !cursor.take(1).empty() && skip_number_within(cursor, 1, 31);
  }
  if (!skip_number_within(cursor, 1, 12)) return false;
  cursor.skip_keyword({".", "/"});
  if (!skip_number_within(cursor, 1, 31)) return false;
  cursor.skip_keyword({".", "/"});
  return !cursor.at_one_of(decimal_digits) || take_digits(cursor, 2, 2);
}

// What follows "now": nothing, or a signed count with an optional unit.
bool skip_offset(Cursor& cursor) {
  cursor.take_while(" \t");
  if (cursor.done()) return true;
  if (!cursor.skip_keyword({"+", "-"})) return false;
  if (trim(cursor.take_while("0123456789 \t\v\f\r")).empty()) return false;
  if (cursor.done()) return true;
  if (!cursor.skip_keyword({"second", "minute", "hour", "day", "week"})) return false;
  cursor.skip_keyword({"s"});
  return true;
}

bool skip_date_or_time(Cursor& cursor, Release release) {
  if (cursor.skip_keyword({"today", "tomorrow", "midnight", "noon", "fika", "teatime"}))
    return true;
  if (by_release::dates_take_elevenses(release) && cursor.skip_keyword({"elevenses"})) return true;
  if (cursor.skip_keyword({"now"})) return skip_offset(cursor);
  if (!cursor.at_one_of(decimal_digits)) return false;
  return has_part(cursor.rest.substr(1, 2), ":") ? skip_clock(cursor) : skip_day(cursor);
}

}  // namespace

bool is_date(std::string_view text, Release release) {
  if (Cursor stamp{text}; stamp.skip_keyword({"uts"})) {
    constexpr Count earliest_stamp = 1'000'000;
    const auto [seconds, rest] = leading_number(stamp.rest);
    return seconds >= earliest_stamp && rest.empty();
  }
  // A capital T is a separator, so "Tomorrow" is not a date.
  constexpr std::string_view separators = " \t-T";
  Cursor cursor{Cursor{text}.take_field("\n")};
  cursor.take_while(separators);
  do {
    if (!skip_date_or_time(cursor, release)) return false;
    cursor.take_while(separators);
  } while (!cursor.done());
  return true;
}

}  // namespace spolicy
