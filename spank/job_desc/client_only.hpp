// Which of a policy's rules the controller can enforce, from a job's description alone.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spank/policy/model/policy.hpp"

namespace spolicy {

// Why the controller never runs this rule: a clause to follow "NAME is client-only: ".
std::optional<std::string> why_client_only(const Policy& policy, const Rule& rule);

// Why the controller, which runs this rule, must pass some jobs without judging them by it.
std::optional<std::string> why_partly_judged(const Policy& policy, const Rule& rule);

// Whether this is a client-only exemption from a check that the controller runs. The controller
// cannot tell whom it exempts, so it waives that check for every job that it might exempt.
bool waives_controller_checks(const Policy& policy, const Rule& rule);

// The options that a job may have gained, lost or changed by a rewrite, without dashes.
std::vector<std::string_view> rewritten_options(const Policy& policy);

// Why no job's description tells this fact: a clause to follow "it reads NAME, ".
std::optional<std::string_view> why_never_told(const Fact& fact,
                                               const std::vector<std::string_view>& rewritten);

}  // namespace spolicy
