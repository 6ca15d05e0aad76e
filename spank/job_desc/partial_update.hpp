// Slurm makes an update one field at a time. It stops at the first that it refuses, and keeps what
// it has changed by then. So "Partition=short MinMemoryNode=1024 Priority=9" moves a job with all
// its memory.
#pragma once

#include <cstddef>
#include <string_view>

#include "spank/job_desc/slurm_record.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// When Slurm changes the option. It changes those of one step together, or none of them.
std::size_t step_of_update(std::string_view option);

// Slurm checks the partition, the GRES and the licences only after these steps.
inline constexpr std::size_t steps_before_checks = 3;

// Whether Slurm may stop at any later step. `job` is the description of the job as it is now.
bool may_stop_late(const JobMessage& change, const JobMessage& job, bool is_pending, Site& site);

}  // namespace spolicy
