// Asks the controller about one job. These throw MissingSymbol.
#pragma once

#include <slurm/slurm.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "spank/cluster/fit/step.hpp"

namespace spolicy {

// For an array or a heterogeneous job, it has a record for each part. If it is null, errno says
// why.
std::shared_ptr<job_info_msg_t> load_job(void* libslurm, std::uint32_t id, std::uint16_t flags);

// Later releases keep the id inside `step_id`.
template <class JobInfo>
std::uint32_t id_of(const JobInfo& job) {
  if constexpr (requires { job.step_id.job_id; }) {
    return job.step_id.job_id;
  } else {
    return job.job_id;
  }
}

// Nothing unless the job is running.
std::optional<Allocation> load_allocation(void* libslurm, std::uint32_t id);

}  // namespace spolicy
