// Where each option arrives in the job description that job_submit/lua shows, and how faithfully.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "spank/policy/model/fact.hpp"

namespace spolicy {

enum class Encoding : std::uint8_t {
  text,
  short_count,  // 16 bits.
  count,        // 32 bits.
  minutes,
  mebibytes,
  nonzero,  // Any number but 0 stands for the option.
  zero,
  one,
  nice,
  sharing,  // The kinds of --exclusive.
  node_range,
  gres,           // A TRES list, for its generic resources.
  gpus,           // A TRES list, for its GPUs.
  per_gpu,        // A TRES list with one number for each GPU.
  other_per_task  // A TRES list, for what is neither a CPU nor a GPU.
};

enum class Fidelity : std::uint8_t {
  exact,
  // Slurm's commands may fill the field in by themselves, so some jobs leave the option in doubt.
  derived,
  // The field shows that the option was given, and not its text.
  presence,
  // The field shows what the job asks for, and not which option asked for it.
  effect,
};

struct OptionField {
  std::string_view option;
  const char* field;         // Of job_desc.
  const char* record_field;  // Of job_rec. None: an update cannot see what the job has.
  Encoding encoding;
  Fidelity fidelity;
  // Whether computed facts rest on it, so that it is read though no rule names it.
  bool computed_from = false;
};

std::span<const OptionField> all_option_fields();
const OptionField* find_option_field(std::string_view option);
// Whether the fact is an option that arrives like this.
bool has_fidelity(const Fact& fact, Fidelity fidelity);

}  // namespace spolicy
