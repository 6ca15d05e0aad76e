// A submission in a command, with all that it takes to decide it again.
#pragma once

#include "parser/model/parse_result.hpp"
#include "spank/policy/decide.hpp"

namespace spolicy {

struct CommandJob {
  const Policy& policy;
  const Invocation& invocation;
  const Submission& submission;  // As it was read from `invocation`.
  Site& site;
  DecideOptions options;
};

}  // namespace spolicy
