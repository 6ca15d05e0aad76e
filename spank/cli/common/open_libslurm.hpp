// spolicy is not linked to libslurm, and loads it only when it has to ask the controller.
#pragma once

#include <optional>
#include <string>

#include "spank/host/slurm/controller_records.hpp"

namespace spolicy {

// Gives its handle, once it has read slurm.conf. Throws LookUpFailed.
void* open_libslurm(const std::string& slurm_conf);
// Does that at the first request. Nothing without a slurm.conf.
std::optional<Libslurm> libslurm_on_demand(const std::optional<std::string>& slurm_conf);

}  // namespace spolicy
