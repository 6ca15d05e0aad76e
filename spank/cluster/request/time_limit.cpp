// How long a request may run.
#include "spank/cluster/request/request.hpp"

namespace spolicy {

std::optional<Minutes> time_limit(const Request& request) {
  if (request.asked.time) return request.asked.time;
  if (const auto time = ask_partition<Minutes>(request, PartitionSetting::default_time))
    return time;
  return ask_partition<Minutes>(request, PartitionSetting::max_time);
}

}  // namespace spolicy
