// A cluster's records as JSON. A member that has its default value is left out, and one that this
// release does not know is ignored. So a later release can add members to the same format.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "spank/cluster/model/records.hpp"

namespace spolicy {

std::string record_to_json(const ClusterRecord& record);

struct RecordFormat {
  RecordKind kind;
  std::string_view word;                         // Its name in the file.
  ClusterRecord (*read)(std::string_view json);  // Throws nlohmann::json::exception.
};
std::span<const RecordFormat> all_record_formats();

}  // namespace spolicy
