// Characters from a web page, a word processor or another system, which look like Slurm's own.
#pragma once

#include <optional>

#include "parser/lints/lints.hpp"
#include "parser/model/parse_result.hpp"

namespace spolicy {

// The pasted character for which Slurm refuses the line, if that is why. `unread` has no
// components, but the command line, and the script if there is one.
std::optional<Mistake> pasted_character_behind(const Refusal& refusal, const Submission& unread);

}  // namespace spolicy
