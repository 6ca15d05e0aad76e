// Every option of sbatch, salloc and srun, in every supported release.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "parser/model/availability.hpp"
#include "parser/model/parse_result.hpp"
#include "parser/values/grammars.hpp"

namespace spolicy {

// How a policy compares the option's value. The parsers are in values/numbers.hpp.
enum class ValueType : std::uint8_t { flag, text, integer, time, memory, node_range };

// In a heterogeneous job, a component inherits the options of scope `job` from the one before it.
enum class Scope : std::uint8_t { job, component };

struct Option {
  std::string_view name;  // Without dashes.
  Arity arity;            // This may differ by command or release: see traits_of.
  ValueType type;
  Grammar grammar;
  Scope scope;
  Availability availability;
  std::optional<char> letter;
};

// How an option behaves in one command of one release.
struct OptionTraits {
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
// Finds an option of any release by its exact name, or by an alias such as tasks-per-node.
const Option* find_option(std::string_view name);
const Option* find_letter(char letter, Command command, Release release);
// Returns nothing if that command lacks the option in that release.
std::optional<OptionTraits> traits_of(const Option& option, Command command, Release release);
bool exists_in(const Option& option, Command command, Release release);
// Whether Slurm accepts this value. An absent `text` means the option without a value.
bool accepts(const Option& option, std::optional<std::string_view> text, Command command,
             Release release);
// The environment variables that set the option. If several are set, the last one wins.
std::vector<std::string_view> variables_of(const Option& option, Command command, Release release);

}  // namespace spolicy
