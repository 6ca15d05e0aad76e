// Reads the fields of job_desc and job_rec as the options that would give them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "parser/model/submission.hpp"
#include "parser/model/units.hpp"
#include "spank/job_desc/field_table.hpp"
#include "spank/job_desc/slurm_record.hpp"

namespace spolicy {

// This gives nothing for Slurm's "not set" and "infinite".
std::optional<Count> count_in(const SlurmRecord& record, Field field);
// For a 32-bit count that a job asks for, where "infinite" is only one more large number.
std::optional<Count> job_count_in(const SlurmRecord& job, Field field);

// What a field says of its option.
struct FieldValue {
  // In an update, an unset field leaves the option alone, and an empty one drops it.
  enum class State : std::uint8_t { unset, empty, given };
  State state = State::unset;
  std::optional<std::string> text;
};
FieldValue read_field(const SlurmRecord& record, Field field, Encoding encoding, Release release);

// The bits of the field mail_type for a value of --mail-type.
std::uint64_t mail_bits(std::string_view events);

GivenOption decoded_option(std::string_view name, std::optional<std::string> text);

// `flag` is one bit of the field bitflags.
bool has_job_flag(const SlurmRecord& job, double flag);

}  // namespace spolicy
