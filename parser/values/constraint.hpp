// The expressions of --constraint.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/model/units.hpp"

namespace spolicy {

// Each name once, in the order written.
std::vector<std::string> feature_names(std::string_view constraint);

// A constraint that a node meets exactly when it meets `constraint` (which may be empty) and
// `addition`; `constraint` itself if that already implies it. Nothing if Slurm has no way to say
// it. Beside a count ("a*2") Slurm enforces only other counts, so the job's `nodes` that no count
// covers get one of their own.
std::optional<std::string> and_constraint(std::string_view constraint, std::string_view addition,
                                          Count nodes = 1);

}  // namespace spolicy
