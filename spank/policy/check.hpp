// Runs one check.
#pragma once

#include "spank/policy/docket.hpp"

namespace spolicy {

// For one choice of one component.
void run_check(Docket& docket, Job& job, const Rule& rule);
// The rule's lints, which read the whole submission at once.
void run_lints(Docket& docket, Inquiry& inquiry, const Rule& rule);

}  // namespace spolicy
