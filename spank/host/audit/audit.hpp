// The record of a decision, for syslog.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "spank/host/audit/record.hpp"
#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// rsyslog cuts a message at 8,096 bytes, its header included.
inline constexpr std::size_t longest_audit_line = 7800;
inline constexpr std::size_t largest_waiting_record = std::size_t{64} << 10;
// What a fault's line starts with, after syslog's tag.
inline constexpr std::string_view fault_marker = "fault: ";

// Whether the policy, or a rule at level audit, wants the decision recorded.
bool asks_for_audit_line(const Decision& decision, const Policy& policy);
// The record has no secrets. A submission without argv is taken to be the controller's.
Record audit_record(Decision decision, const Submission& submission, const Policy& policy,
                    PolicyCache& cache, Site& site, OnError on_error);
// For a record that must wait for audit_line(). It drops now what is far too long for a line, and
// gives the bytes of memory that the rest takes, which are at most largest_waiting_record.
std::size_t shrink_to_wait(Record& record);
// JSON of at most longest_audit_line bytes.
std::string audit_line(Record record);

// These two never wait for syslog. The first sends one plain line for each fault.
void log_faults(const Decision& decision, const Policy& policy, PolicyCache& cache);
// Sends the audit line, if one is asked for, and the faults.
void record_decision(const Decision& decision, const Submission& submission, const Policy& policy,
                     PolicyCache& cache, Site& site, OnError on_error, std::optional<AuditId> id);

}  // namespace spolicy
