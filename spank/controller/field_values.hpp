// Reads the fields of job_desc and job_rec as the options that would give them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "parser/submission.hpp"
#include "parser/units.hpp"
#include "spank/controller/host_lua.hpp"
#include "spank/controller/option_fields.hpp"

namespace spolicy {

// Nothing for Slurm's marks of "not set" and "infinite" in a field of that width.
std::optional<Count> count_in(const LuaTable& table, const char* field);
std::optional<Count> short_count_in(const LuaTable& table, const char* field);
std::optional<Minutes> minutes_in(const LuaTable& table, const char* field);

// What a field says of its option.
struct FieldValue {
  // In an update, an unset field leaves the option alone, and an empty one drops it.
  enum class State : std::uint8_t { unset, empty, given };
  State state = State::unset;
  std::optional<std::string> text;
};
FieldValue read_field(const LuaTable& table, const char* field, Encoding encoding, Release release);

Given described_option(std::string_view name, std::optional<std::string> text);

}  // namespace spolicy
