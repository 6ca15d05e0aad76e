// Which Slurm, and which of its commands, a submission is read for.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace spolicy {

// A Slurm release, YY.MM. Options and plugins stay the same within one.
struct Release {
  int year;
  int month;
  friend bool operator==(Release, Release) = default;
  friend std::strong_ordering operator<=>(Release, Release) = default;
};

enum class Command : std::uint8_t { sbatch, salloc, srun };

std::string to_text(Release release);
std::string_view to_text(Command command);
// Takes a bare name or a path.
std::optional<Command> command_named(std::string_view program);

}  // namespace spolicy
