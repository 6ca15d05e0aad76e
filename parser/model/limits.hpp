// The largest submission that the parser reads. Past a limit, the result is TooHard.
#pragma once

#include <cstddef>

namespace spolicy {

// Slurm's ceiling for max_script_size, whose default is 4 MiB.
inline constexpr std::size_t max_script_bytes = std::size_t{512} << 20;
// Limits the words of the command line, the words of the directives, and the options of all
// components together. Slurm itself limits only the script's size.
inline constexpr std::size_t max_words = std::size_t{1} << 21;
// Slurm's own limit for a heterogeneous job.
inline constexpr std::size_t max_components = 128;

}  // namespace spolicy
