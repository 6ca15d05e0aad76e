// How long a request may run.
#include "spank/cluster/request.hpp"

namespace spolicy {

std::optional<Minutes> time_limit(const Request& request) {
  if (request.asked.time) return request.asked.time;
  if (const auto time = ask_partition<Minutes>(request, Question::default_time)) return time;
  return ask_partition<Minutes>(request, Question::max_time);
}

}  // namespace spolicy
