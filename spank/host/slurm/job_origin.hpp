// The command line and the script that a queued job came from. These throw MissingSymbol.
#pragma once

#include <slurm/slurm.h>

#include <cstdint>
#include <optional>
#include <string>

namespace spolicy {

// `id` is that of the whole array or heterogeneous job.
std::optional<std::string> load_batch_script(void* libslurm, std::uint32_t id);

// Before Slurm 25.11 only slurmdbd has it, a few seconds after the submission. Throws LookUpFailed.
std::optional<std::string> load_submit_line(void* libslurm, const slurm_job_info_t& job,
                                            std::uint32_t id, bool asks_slurmdbd);

}  // namespace spolicy
