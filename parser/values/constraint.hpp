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
// The fewest nodes that its counts ask for: 3 for "a*3" and for "[a*1&b*2]". 0 if it has none.
Count nodes_for_features(std::string_view constraint);

// Combines two constraints: "a|b" and "c" give "a|b&c". A node meets the result exactly when it
// meets both. Returns `constraint` (which may be empty) unchanged if it already implies `addition`,
// and nothing if Slurm's syntax cannot express the result.
// In an expression with a count ("a*2"), Slurm enforces only the terms that have counts. So if the
// counts cover fewer than the job's `nodes`, the rest get a count of their own.
std::optional<std::string> and_constraint(std::string_view constraint, std::string_view addition,
                                          Count nodes = 1);

}  // namespace spolicy
