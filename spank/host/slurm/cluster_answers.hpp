// Turns the controller's records into a Site's answers.
#pragma once

#include <string_view>

#include "spank/host/slurm/controller_records.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// Absent for a question that is not about the cluster.
Answer ask_cluster(ControllerRecords& records, Question question, std::string_view key);
// From the value of AccountingStorageType.
bool uses_slurmdbd(std::string_view storage_type);
// Whether asking would send no request.
bool needs_no_request(const ControllerRecords& records, Question question);

}  // namespace spolicy
