// A cluster's records as JSON. A member that has its default value is left out, and one that this
// release does not know is ignored. So a later release can add members to the same format.
#pragma once

#include <string>
#include <string_view>

#include "spank/cluster/model/records.hpp"

namespace spolicy {

std::string record_to_json(const ClusterRecord& record);
// Throws nlohmann::json::exception.
ClusterRecord record_from_json(RecordKind kind, std::string_view json);

}  // namespace spolicy
