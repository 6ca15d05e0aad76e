// How the plugin tells the controller's gate that it has rewritten a job, and from what.
//
// Any client can forge the mark. So the gate believes only what it can confirm: that the policy
// turns the job that the mark describes into the one that has arrived.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parser/model/submission.hpp"
#include "spank/job_desc/slurm_record.hpp"
#include "spank/policy/model/rule.hpp"

namespace spolicy {

// A variable for the job's prolog and epilog, since only those reach the controller from salloc and
// srun.
inline constexpr const char* plugin_mark_variable = "POLICY_TYPED";
// It holds the session id, a space, and the id of the plugin's audit line.
inline constexpr const char* audit_id_variable = "POLICY_AUDIT_ID";

// `session` is the command's session id. A job that this one submits inherits the mark, and has
// another.
std::string plugin_mark(Count session, const Component& typed, const Component& rewritten);

// The changes that lead back to the job as it was typed. Nothing if the job has no mark of its own.
std::optional<std::vector<OptionChange>> read_plugin_mark(const SlurmRecord& job_desc);

// Empty if the job has none of its own.
std::string read_audit_id(const SlurmRecord& job_desc);

}  // namespace spolicy
