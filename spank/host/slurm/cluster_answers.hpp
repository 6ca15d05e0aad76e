// Turns a cluster's records into a Site's answers.
#pragma once

#include <string_view>

#include "spank/cluster/model/cluster.hpp"
#include "spank/host/slurm/controller_records.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// Unknown for a question that is not about the cluster.
Answer ask_cluster(Cluster& cluster, Question question, std::string_view key);
// For the questions about the submitting host's node, which no snapshot holds.
Answer ask_submit_node(ControllerRecords& records, Question question, std::string_view key);

}  // namespace spolicy
