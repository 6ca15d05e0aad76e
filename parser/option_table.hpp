// Every option of sbatch, salloc and srun, in every supported release.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "parser/release.hpp"

namespace spolicy {

enum class Arity : std::uint8_t { none, optional, required };

// How a policy compares the option's value: the grammars are in values.hpp.
enum class ValueType : std::uint8_t { flag, text, integer, time, memory, node_range };

struct Option {
  std::string_view name;  // Without dashes.
  Arity arity;
  ValueType type;
};

// Sorted by name.
std::span<const Option> all_options();
// By exact name, in any release. Another name for an option (tasks-per-node) gives that option.
const Option* find_option(std::string_view name);
bool exists_in(const Option& option, Command command, Release release);
// Whether Slurm takes this value. No text stands for the option without one.
bool accepts(const Option& option, std::optional<std::string_view> text, Command command,
             Release release);

}  // namespace spolicy
