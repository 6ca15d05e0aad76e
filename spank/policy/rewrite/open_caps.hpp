// A cap lowers one option, and Slurm often has others that ask for the same thing.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "spank/policy/model/policy.hpp"

namespace spolicy {

struct OpenCap {
  std::string way_round;  // "--mem-per-cpu or --mem-per-gpu gets past the cap on --mem"
  std::string limit;      // The line that closes it: limit.mem = { max = "4G" }
};

class OpenCaps {
 public:
  explicit OpenCaps(const Policy& policy);
  // Nothing if the edit is no such cap, or a check of the policy has that limit for the same jobs.
  [[nodiscard]] std::optional<OpenCap> of(const Rule& rule, const Edit& edit) const;

 private:
  // By fact, `when` and `unless`. A limit that differs between jobs has no value, and closes any
  // cap.
  std::map<std::tuple<std::string, std::string, std::string>, std::optional<Value>> lowest_limits_;
};

}  // namespace spolicy
