// The record of a decision, for syslog.
#pragma once

#include <string_view>

#include "spank/policy/decide.hpp"

namespace spolicy {

// Whether a Decision under this policy may be recorded, and so must list its facts.
bool may_audit(const Policy& policy);

// Sends one JSON line if the policy or a finding asks for it, and one plain line for each fault.
// It never waits.
void record_decision(const Decision& decision, const Submission& submission, const Policy& policy,
                     Site& site, OnError on_error);

}  // namespace spolicy
