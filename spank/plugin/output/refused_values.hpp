// The causes of a refusal that lie in an option's value or in slurm.conf, and not in the nodes or
// the limits. Each function is for a job that Slurm has refused with the error that goes with it,
// and gives nothing if it is not sure of the cause.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spank/cluster/fit/can_run.hpp"

namespace spolicy {

// It underlines the option. `hint` follows the first of the fixes that meets the policy.
Cause value_cause(const Component& component, const std::string& option, const std::string& message,
                  std::vector<Fix> fixes = {}, std::string hint = {});

using FindCause = std::optional<Cause>(const FitContext& context, const Component& component);

FindCause refused_array;
FindCause refused_dependency;
FindCause refused_length;
FindCause refused_time;
FindCause refused_gres;
FindCause refused_gpu_types;
FindCause refused_no_nodes;
FindCause refused_licenses;
FindCause refused_constraint;
FindCause refused_hosts;
FindCause refused_tasks_per_node;
FindCause refused_partition_list;
FindCause refused_closed_partition;
FindCause refused_root;

}  // namespace spolicy
