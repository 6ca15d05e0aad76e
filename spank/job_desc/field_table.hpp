// The table between options and the fields of Slurm's job description.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "parser/model/release_differences.hpp"
#include "spank/job_desc/slurm_record.hpp"
#include "spank/policy/model/fact.hpp"

namespace spolicy {

// How a field holds its option's value.
enum class Encoding : std::uint8_t {
  text,
  path,         // Text that sbatch makes absolute.
  short_count,  // 16 bits.
  count,        // 32 bits.
  minutes,
  mebibytes,
  date,
  mail_events,
  zero,  // The option is there if the field is 0,
  one,   // or if it is 1.
  nice,
  sharing,  // The kinds of --exclusive.
  node_range,
  gres,       // The generic resources of a TRES list.
  gpus,       // The GPUs of a TRES list.
  per_gpu,    // A TRES list with one number for each GPU.
  other_tres  // The elements of a TRES list that are neither CPUs nor GPUs.
};

// How much of what the user typed the controller can tell from the field.
enum class Fidelity : std::uint8_t {
  exact,
  // The commands may also fill the field in by themselves, so for some jobs the option is unknown.
  derived,
  // The field shows that the option was given, but not its text.
  presence,
  // The field shows what the job asks for, but not which option asked for it.
  effect,
  // The gate does not read the field. A job_submit.lua can, so `spolicy compare` fills it in.
  unread,
};

struct OptionField {
  std::string_view option;
  Field field;               // Of job_desc.
  const char* record_field;  // Of job_rec. None: Lua does not show it.
  Encoding encoding;
  Fidelity fidelity;
  // Whether facts such as `cpus` are computed from it. It is then read even if no rule names it.
  bool always_read = false;
  // Why the controller cannot tell the option for some jobs. It completes "it reads NAME, ...".
  std::string_view why_not_always;
  by_release::Releases in_lua;  // For an unread field.
};

std::span<const OptionField> all_option_fields();
// It finds only a field that the gate reads.
const OptionField* find_option_field(std::string_view option);
// Whether the gate can tell the option of a job that is being updated.
bool is_shown_for_queued_job(const OptionField& row);
// --gpus-per-node has no row: it arrives in the field of --gres. A site's options arrive as
// variables.
bool reaches_controller(std::string_view option);
// The row of a fact that is an option. None for any other fact.
const OptionField* field_of(const Fact& fact);

// The fields that no single option stands for.
struct OtherFields {
  Field alloc_node, alloc_sid, bitflags, end_time, group_id, het_job_offset, max_nodes, min_cpus,
      min_nodes, pn_min_memory, std_in, tres_bind, user_id, work_dir;
};
const OtherFields& other_fields();

}  // namespace spolicy
