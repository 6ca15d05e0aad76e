// Asks for the groups that a rule names. A user can be in hundreds, and each costs a look-up.
#pragma once

#include <optional>
#include <string>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

// The user's groups, or only one of `names` that the user is in. `names` are on separate lines.
MaybeValue groups_among(Job& job, const Fact& groups, const std::string& names);

// The same, for the choices of an entry on `groups`. Nothing if the entry needs every group.
std::optional<MaybeValue> groups_for(Job& job, const Entry& entry);

// Whether other groups might change a finding that refuses the job.
bool is_refused_for_groups(const Policy& policy, const Decision& decision);

}  // namespace spolicy
