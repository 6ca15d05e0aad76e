// Reads the fields of job_desc and job_rec as the options that would give them.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "parser/model/submission.hpp"
#include "parser/model/units.hpp"
#include "spank/controller/slurm_lua.hpp"
#include "spank/job_desc/field_table.hpp"

namespace spolicy {

// A field holds larger numbers than its option takes, and a client of the API can send them. They
// count as the most that the option can say.
inline constexpr Count largest_option_count = std::numeric_limits<std::int32_t>::max();
constexpr Minutes time_asked(Count minutes) {
  const bool fits = minutes > 0 && minutes <= largest_option_count / 60;
  return fits ? Minutes::of(minutes) : Minutes::everything();
}

// Nothing for Slurm's marks of "not set" and "infinite" in a field of that width.
std::optional<Count> count_in(const LuaTable& table, const char* field);
std::optional<Count> short_count_in(const LuaTable& table, const char* field);
std::optional<Minutes> minutes_in(const LuaTable& table, const char* field);
// For what a job asks in 32 bits, where "infinite" is one more large number.
std::optional<Count> job_count_in(const LuaTable& job, const char* field);

// What one element of a TRES list adds to the option that has this encoding.
std::optional<std::string_view> tres_element(std::string_view element, Encoding encoding,
                                             Release release);

// What a field says of its option.
struct FieldValue {
  // In an update, an unset field leaves the option alone, and an empty one drops it.
  enum class State : std::uint8_t { unset, empty, given };
  State state = State::unset;
  std::optional<std::string> text;
};
FieldValue read_field(const LuaTable& table, const char* field, Encoding encoding, Release release);

GivenOption described_option(std::string_view name, std::optional<std::string> text);
// If its field gives it.
void add_option_sent(const LuaTable& job_desc, const OptionField& row, Release release,
                     Component& component);

}  // namespace spolicy
