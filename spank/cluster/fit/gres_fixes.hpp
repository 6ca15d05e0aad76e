// For a job that asks for a GRES, or a type of one, that its nodes lack.
#pragma once

#include <string>
#include <vector>

#include "spank/cluster/fit/node_choice.hpp"

namespace spolicy {

// "a GPU", "a v100 GPU", "the GRES fpga".
std::string gres_kind_text(const GresDemand& gres);
// What the nodes have in its place, as in "; its nodes have 8 a100 each". It may be empty.
std::string describe_gres_of(const NodeGroups& groups, const std::string& name);
// The same request for each other type, or under a name that the job's may be a typo for.
std::vector<Fix> fixes_for_gres_kind(const Component& component, const GresDemand& gres,
                                     const NodeGroups& groups);

}  // namespace spolicy
