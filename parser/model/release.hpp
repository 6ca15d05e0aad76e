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

inline constexpr Release v22_05{22, 5};
inline constexpr Release v23_02{23, 2};
inline constexpr Release v23_11{23, 11};
inline constexpr Release v24_05{24, 5};
inline constexpr Release v24_11{24, 11};
inline constexpr Release v25_05{25, 5};
inline constexpr Release v25_11{25, 11};
inline constexpr Release v26_05{26, 5};
inline constexpr Release v26_11{26, 11};

// A later release may accept more, so the parser skips most of its checks there.
inline constexpr Release latest_known = v26_05;

enum class Command : std::uint8_t { sbatch, salloc, srun };

std::string to_text(Release release);
std::string_view to_text(Command command);
// Takes a bare name or a path.
std::optional<Command> command_named(std::string_view program);

}  // namespace spolicy
