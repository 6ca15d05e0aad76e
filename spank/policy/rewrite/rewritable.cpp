#include "spank/policy/rewrite/rewritable.hpp"

#include <algorithm>
#include <array>

#include "parser/values/text.hpp"

namespace spolicy {
namespace {

struct Unrewritable {
  std::string_view options;  // Separated by spaces.
  std::string_view reason;
};

constexpr std::array unrewritable = {
    Unrewritable{"help usage version autocomplete", "it asks for no job"},
    Unrewritable{"verbose quiet", "sbatch acts on it before it reads the job"},
    Unrewritable{"wrap ignore-pbs external", "it decides what Slurm reads as the script"},
    Unrewritable{"jobid het-group pack-group", "it names a job that exists already"},
    Unrewritable{"async relative no-allocate", "it is for a step, not a new job"},
};

}  // namespace

std::optional<std::string_view> why_not_rewritable(std::string_view option) {
  for (const Unrewritable& row : unrewritable) {
    const auto names = split(row.options, ' ');
    if (std::find(names.begin(), names.end(), option) != names.end()) return row.reason;
  }
  return std::nullopt;
}

}  // namespace spolicy
