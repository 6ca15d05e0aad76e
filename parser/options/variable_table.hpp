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
  consteval InlineName(const char* literal) {
    for (const char letter : std::string_view(literal)) letters_.at(size_++) = letter;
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

// In the order that each command reads them.
std::span<const Variable> all_variables();

}  // namespace spolicy
