// Why reading a submission ends early.
#pragma once

#include <optional>
#include <variant>

#include "parser/read.hpp"

namespace spolicy {

using Halt = std::variant<Refusal, NoJob, TooHard>;
// Nothing: reading goes on.
using MaybeHalt = std::optional<Halt>;

}  // namespace spolicy
