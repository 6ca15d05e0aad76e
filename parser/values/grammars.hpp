// Whether Slurm accepts a value. Where that depends on slurm.conf, a file or the clock, the answer
// is yes. A wrong yes is harmless, since Slurm then refuses the job itself. After a wrong no, the
// job would be submitted without a check against the policy.
#pragma once

#include <cstdint>
#include <string_view>

#include "parser/model/release.hpp"

namespace spolicy {

// The syntax of an option's value. Most grammars are named after the one option that uses them.
enum class Grammar : std::uint8_t {
  any,
  positive,
  natural,
  short_number,
  zero_or_one,
  time,
  memory,
  nodes,
  date,
  accel_bind,
  acctg_freq,
  cpu_freq,
  distribution,
  exclusive,
  extra_node_info,
  get_user_env,
  gpu_bind,
  gpu_freq,
  gres_flags,
  mail_type,
  mem_bind,
  mem_update,
  nice,
  no_kill,
  open_mode,
  priority,
  profile,
  requeue,
  send_libs,
  signal,
  signal_name,
  signal_names,
  switches,
  treewidth,
  yes_or_no,
};

bool matches(Grammar grammar, std::string_view text, Command command, Release release);

// --begin and --deadline.
bool is_date(std::string_view text, Release release);

// --propagate.
bool are_rlimits(std::string_view text);

// The options that place and bind tasks.
bool is_distribution(std::string_view text);
bool is_extra_node_info(std::string_view text);
bool is_hint(std::string_view text);
bool is_cpu_bind(std::string_view text);
bool is_mem_bind(std::string_view text, Release release);
bool is_gpu_bind(std::string_view text, Release release);

bool is_cpu_freq(std::string_view text, Release release);
bool is_gpu_freq(std::string_view text);
bool is_acctg_freq(std::string_view text);

}  // namespace spolicy
