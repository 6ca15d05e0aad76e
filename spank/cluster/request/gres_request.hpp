// What a component's options ask of a generic resource.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/model/submission.hpp"
#include "parser/model/units.hpp"

namespace spolicy {

// One type of one generic resource. Slurm has four ways to ask for it.
struct GresRequest {
  std::optional<std::string> type;
  Count per_job = 0;
  Count per_node = 0;
  Count per_socket = 0;
  Count per_task = 0;
};

// In the order written. A count of 0 asks for nothing.
std::vector<GresRequest> gres_requests(const Component& component, std::string_view resource,
                                       Release release);

// CPUs or memory for each unit of a resource other than GPUs. Only a client of the API can ask so.
struct AmountPerGres {
  GresRequest gres;
  Count each;
};
// `option` is cpus-per-tres or mem-per-tres.
std::vector<AmountPerGres> amounts_per_gres(const Component& component, std::string_view option,
                                            Release release);

// The option's value, if it is a number above 0.
std::optional<Count> positive_option(const Component& component, std::string_view option);

}  // namespace spolicy
