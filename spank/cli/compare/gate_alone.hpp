// Gives a job or an update to the code of the controller's gate, with no slurmctld.
#pragma once

#include "spank/cli/filter/lua_value.hpp"
#include "spank/job_desc/controller_visibility.hpp"
#include "spank/policy/model/decision.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

struct GateResult {
  Decision decision;
  LuaFields fields;  // As the gate leaves them.
};

GateResult judge_in_gate(const FilterJob& job, const ControllerVisibility& visibility,
                         PolicyCache& cache, Site& site);

}  // namespace spolicy
