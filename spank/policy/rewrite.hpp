// Runs a policy's rewrites on one component.
#pragma once

#include "spank/policy/docket.hpp"

namespace spolicy {

// Changes the component in the docket's Decision. The rewrites run once for each partition and QOS
// that the job lists, and the results are then merged.
void rewrite_component(Docket& docket, Inquiry& inquiry, std::size_t index);

}  // namespace spolicy
