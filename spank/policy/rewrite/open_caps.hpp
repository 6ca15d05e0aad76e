// A cap lowers one option, and Slurm often has others that ask for the same thing.
#pragma once

#include <optional>
#include <string>

#include "spank/policy/model/policy.hpp"

namespace spolicy {

struct OpenCap {
  std::string way_round;  // "--mem-per-cpu or --mem-per-gpu gets past the cap on --mem"
  std::string limit;      // The line that closes it: limit.mem = { max = "4G" }
};

// Nothing if the edit is no such cap, or a check of the policy has that limit for the same jobs.
std::optional<OpenCap> open_cap(const Policy& policy, const Rule& rule, const Edit& edit);

}  // namespace spolicy
