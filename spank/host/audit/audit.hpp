// The record of a decision, for syslog.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "spank/policy/model/decision.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// rsyslog cuts a message at 8,096 bytes, its header included.
inline constexpr std::size_t longest_audit_line = 7800;
// What a fault's line starts with, after syslog's tag.
inline constexpr std::string_view fault_marker = "fault: ";

// JSON without secrets, of at most longest_audit_line bytes. A submission without argv is taken to
// be the controller's.
std::string audit_line(const Decision& decision, const Submission& submission, const Policy& policy,
                       Site& site, OnError on_error);

// Sends one JSON line if the policy or a finding asks for it, and one plain line for each fault.
// It never waits.
void record_decision(const Decision& decision, const Submission& submission, const Policy& policy,
                     Site& site, OnError on_error);

}  // namespace spolicy
