// Small tests of a component's options, shared by the option store and the checks in conflicts/.
#pragma once

#include <string_view>

#include "parser/model/parse_result.hpp"

namespace spolicy {

// Whether Slurm counts the option as typed. It does for a directive and for a cli_filter's default,
// and not for a variable.
bool is_typed(const Component& component, std::string_view name);
// Whether both options are set, and `one` was set after `other`.
bool is_later(const Component& component, std::string_view one, std::string_view other);
// Compares by meaning: "60" and "1:00:00" are the same value of --time.
bool same_value(const GivenOption& one, const GivenOption& other);
Refusal invalid_value(const GivenOption& given);

// Whether --tres-per-task mentions the resource. Like Slurm, this only searches its text.
bool tres_per_task_mentions(const Component& component, std::string_view resource);
// Whether --tres-per-task mentions the type of GPU that --gpus-per-task names. If that names no
// type, any GPU counts.
bool tres_per_task_has_same_gpus(const Component& component);

}  // namespace spolicy
