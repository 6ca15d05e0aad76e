// Says which commands and releases a row of a table applies to. For example,
// in::srun.since(v23_02) is srun in 23.02 and later.
#pragma once

#include <cstdint>
#include <optional>

#include "parser/model/release.hpp"

namespace spolicy {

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
  [[nodiscard]] constexpr bool has(Command command) const {
    return (commands >> static_cast<unsigned>(command) & 1U) != 0;
  }
  [[nodiscard]] constexpr bool holds(Command command, Release release) const {
    return has(command) && (!added || release >= *added) && (!removed || release < *removed);
  }
  // The commands of both sides, with the releases of the left side.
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

}  // namespace spolicy
