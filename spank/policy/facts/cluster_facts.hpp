// The facts that are worked out from the cluster's records, for the table of facts.
#pragma once

#include <functional>
#include <optional>

#include "spank/cluster/fit/can_run.hpp"
#include "spank/policy/facts/job.hpp"

namespace spolicy {

// Calls `use` if the job's Site has the cluster's records. A record that is missing ends the call.
void with_cluster(Job& job, const std::function<void(const FitContext&)>& use);

std::optional<Value> read_can_run(Job& job, Cluster& cluster);
// See can_run_without_doubt.
MaybeValue surely_runs(Job& job);
std::optional<Cause> explain_can_run(Job& job);

std::optional<Value> read_largest_cpus(Job& job, Cluster& cluster);
std::optional<Value> read_largest_mem(Job& job, Cluster& cluster);
std::optional<Value> read_largest_gpus(Job& job, Cluster& cluster);
std::optional<Value> read_gpu_types(Job& job, Cluster& cluster);
std::optional<Value> read_node_features(Job& job, Cluster& cluster);

std::optional<Value> read_time_until_maintenance(Job& job, Cluster& cluster);
std::optional<Value> read_maintenance_start(Job& job, Cluster& cluster);
std::optional<Value> read_in_maintenance_until(Job& job, Cluster& cluster);

std::optional<Value> read_user_accounts(Job& job, Cluster& cluster);
std::optional<Value> read_user_qos(Job& job, Cluster& cluster);
std::optional<Value> read_user_partitions(Job& job, Cluster& cluster);
std::optional<Value> read_qos_max_time(Job& job, Cluster& cluster);
std::optional<Value> read_default_account(Job& job, Cluster& cluster);
std::optional<Value> read_default_qos(Job& job, Cluster& cluster);

}  // namespace spolicy
