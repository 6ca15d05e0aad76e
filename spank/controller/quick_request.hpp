// The numbers that a submission asks for, at the least cost.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "spank/controller/job_message.hpp"
#include "spank/controller/sight.hpp"
#include "spank/policy/request/quantities.hpp"

namespace spolicy {

struct QuickRequest {
  const LuaTable& job_desc;
  const JobMessage& message;  // With one QOS at most, and a short list of partitions.
  Release release;
  Command command = Command::sbatch;
  // What quantities_of() finds in the options that describe_submission() gives.
  Quantities asked;
  // Those options, for the few requests whose numbers cannot be taken straight from the message.
  std::optional<Component> described;

  // A component with these options at least, as far as the job has them.
  [[nodiscard]] Component options(std::initializer_list<std::string_view> names) const;
};

// Nothing for a request that is not read from its message, or whose lists are not as above.
std::optional<QuickRequest> quick_request(const LuaTable& job_desc, const Sight& sight,
                                          Release release);

}  // namespace spolicy
