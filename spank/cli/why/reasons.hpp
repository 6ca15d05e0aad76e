// Slurm's reasons for a pending job, such as "QOSMaxCpuPerUserLimit", in plain words.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "spank/cluster/fit/obstacle.hpp"

namespace spolicy {

// In the order in which `why --all` lists them.
enum class Outlook : std::uint8_t { never, unknown, held, waiting, started };

// "will never start", "is held".
std::string_view to_text(Outlook outlook);

struct Reason {
  std::string sentence;
  // `unknown` if waiting would not help. A reason can be stale, so it never says `never` by itself.
  Outlook outlook = Outlook::waiting;
  std::string topics;  // The kinds of obstacle that Slurm gives it for.

  [[nodiscard]] bool is_for(const Obstacle& obstacle) const;
};

// Nothing for a name that a later Slurm has added.
std::optional<Reason> reason_named(std::string_view name);

}  // namespace spolicy
