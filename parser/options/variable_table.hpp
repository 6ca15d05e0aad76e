// The environment variables that sbatch, salloc and srun read as options.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "parser/options/option_table.hpp"

namespace spolicy {

// A name whose characters are stored inside the table. If the table held pointers, the dynamic
// loader would have to relocate each of them whenever a command loads the plugin.
class InlineName {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): rows are written with string literals.
  constexpr InlineName(const char* start = "", std::string_view end = {}) {
    for (const char letter : std::string_view(start)) letters_.at(size_++) = letter;
    for (const char letter : end) letters_.at(size_++) = letter;
  }
  [[nodiscard]] constexpr std::string_view view() const { return {letters_.data(), size_}; }

 private:
  std::array<char, 31> letters_{};
  std::uint8_t size_ = 0;
};

struct Variable {
  InlineName name;
  InlineName option;
  Availability availability;
};

// The command's variables in every release. Of two that set the same thing, the later one wins.
std::span<const Variable> all_variables(Command command);

}  // namespace spolicy
