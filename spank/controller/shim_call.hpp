// One call from the shim:
//
//   accepted, message, log = check(settings, slurm, job_desc, job_rec, part_list, uid)
//
// `job_rec` is nil for a submission. `log` holds lines for slurmctld's log. `accepted` is nil after
// an internal error, which `message` then names.
#pragma once

#include <functional>

#include "spank/controller/controller_gate.hpp"

namespace spolicy {

// Gives the number of results. No exception leaves it, not even one from `gate`.
int answer_shim(HostLua lua, const std::function<ControllerGate&()>& gate);

}  // namespace spolicy
