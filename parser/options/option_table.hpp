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

// How a policy compares the option's value: the grammars are in values.hpp.
enum class ValueType : std::uint8_t { flag, text, integer, time, memory, node_range };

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
