// `scontrol update`: which facts change, and so which checks count.
#pragma once

#include "spank/policy/docket.hpp"

namespace spolicy {

// For one component, between Gate::before and the submission.
List changed_facts(Inquiry& inquiry, std::size_t component);

// Whether the check that has just run read a changed fact, or the change ends an exemption from it.
bool update_concerns(Docket& docket, Job& job, const Rule& rule);

}  // namespace spolicy
