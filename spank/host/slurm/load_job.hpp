// Asks the controller about one job. These throw MissingSymbol.
#pragma once

#include <slurm/slurm.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "spank/cluster/fit/step.hpp"

namespace spolicy {

// A function of later releases takes a step's id where it took a job's.
struct JobIdArgument {
  std::uint32_t id;

  // NOLINTNEXTLINE(google-explicit-constructor): the function's declaration picks one.
  operator std::uint32_t() const { return id; }

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator slurm_step_id_t() const {
    slurm_step_id_t whole_job{};
    whole_job.job_id = id;
    whole_job.step_id = NO_VAL;
    whole_job.step_het_comp = NO_VAL;
    return whole_job;
  }
};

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
