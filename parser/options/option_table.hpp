// Every option of sbatch, salloc and srun, in every supported release.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "parser/model/parse_result.hpp"

namespace spolicy {

// How a policy compares the option's value: the grammars are in values.hpp.
enum class ValueType : std::uint8_t { flag, text, integer, time, memory, node_range };

// Which values Slurm takes. Most are named after the one option that has them.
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

// The commands and releases that have something.
struct Availability {
  std::uint8_t commands = 0;  // One bit for each Command.
  std::optional<Release> added;
  std::optional<Release> removed;

  [[nodiscard]] constexpr Availability since(Release release) const {
    return {commands, release, removed};
  }
  [[nodiscard]] constexpr Availability before(Release release) const {
    return {commands, added, release};
  }
  [[nodiscard]] constexpr bool holds(Command command, Release release) const {
    return (commands >> static_cast<unsigned>(command) & 1U) != 0 &&
           (!added || release >= *added) && (!removed || release < *removed);
  }
  // The commands of both.
  friend constexpr Availability operator|(const Availability& one, const Availability& other) {
    return {static_cast<std::uint8_t>(one.commands | other.commands), one.added, one.removed};
  }
};

namespace in {
inline constexpr Availability sbatch{1U << static_cast<unsigned>(Command::sbatch)};
inline constexpr Availability salloc{1U << static_cast<unsigned>(Command::salloc)};
inline constexpr Availability srun{1U << static_cast<unsigned>(Command::srun)};
inline constexpr Availability all = sbatch | salloc | srun;
}  // namespace in

// Whether a heterogeneous component inherits the option from the one before.
enum class Scope : std::uint8_t { job, component };

struct Option {
  std::string_view name;  // Without dashes.
  Arity arity;            // A few options have another in some command or release: see form_of.
  ValueType type;
  Grammar grammar;
  Scope scope;
  Availability availability;
  std::optional<char> letter;
};

// What one command of one release takes for an option.
struct Form {
  Arity arity;
  Grammar grammar;
  Scope scope;
};

// Another long name for an option.
struct Alias {
  std::string_view name;
  std::string_view option;
};

// Sorted by name.
std::span<const Option> all_options();
std::span<const Alias> all_aliases();
// By exact name, in any release. Another name for an option (tasks-per-node) gives that option.
const Option* find_option(std::string_view name);
const Option* find_letter(char letter, Command command, Release release);
// Nothing if that command lacks the option in that release.
std::optional<Form> form_of(const Option& option, Command command, Release release);
bool exists_in(const Option& option, Command command, Release release);
// Whether Slurm takes this value. No text stands for the option without one.
bool accepts(const Option& option, std::optional<std::string_view> text, Command command,
             Release release);
// The environment variables that set the option. Of two, the later wins.
std::vector<std::string_view> variables_of(const Option& option, Command command, Release release);

}  // namespace spolicy
