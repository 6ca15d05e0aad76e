// What a step asks for that its job does not have.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/values/resources.hpp"
#include "spank/cluster/fit/can_run.hpp"

namespace spolicy {

// A job's share of one node.
struct AllocatedNode {
  std::string name;
  Count cpus = 0;
  std::optional<Mebibytes> memory;
  std::vector<Resource> gres;

  // With no type, those of every type.
  [[nodiscard]] Count count_of(std::string_view resource,
                               const std::optional<std::string>& type) const;
};

struct Allocation {
  Count job = 0;
  std::vector<AllocatedNode> nodes;  // Never empty.
  // With --threads-per-core, a step may not be able to use every CPU that the job has.
  bool limits_threads = false;
};

// For a step that Slurm has refused. `matches` says which obstacles give the error that it gave.
std::optional<Cause> why_step_was_refused(const Component& step, Release release,
                                          const Allocation& allocation,
                                          const std::function<bool(Check)>& matches);

}  // namespace spolicy
