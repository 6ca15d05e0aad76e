// Changes the environment that a new job gets.
//
// The command changes its own environment, and the job usually inherits that. Under --export it
// does not, so the changes also travel in SLURM_SPANK_* variables, which every kind of --export
// passes on, and slurmstepd makes them again.
#pragma once

#include "parser/model/submission.hpp"
#include "spank/host/audit/record.hpp"
#include "spank/plugin/command/spank.hpp"
#include "spank/policy/model/decision.hpp"

namespace spolicy {

// Call the next three before Slurm has verified the first component, since it then exports the new
// job's own values.

// Removes the variables that the policy set in the job that this one is submitted from, and that
// job's mark.
void unset_parents_variables(spank_t spank);

// Removes the variables that the parent job may have for a rewritten option. Returns their names.
List unset_variables_from_rewrites(const Policy& policy, Command command);

// Removes the variables that a rule drops, or that may contradict the rewritten job.
void unset_variables_against_rewrites(const Decision& decision, Command command);

// Call it for the first component, once Slurm has verified it.
void export_variables(spank_t spank, const Decision& decision, Command command);

// For each component, if the controller's gate rewrites jobs too.
void mark_job(spank_t spank, const Component& typed, const Component& rewritten);

// For each component, if both gates may write an audit line. It draws the id if there is none yet.
void send_audit_id(spank_t spank, std::optional<AuditId>& id);

// For slurmstepd.
void restore_variables(spank_t spank) noexcept;

}  // namespace spolicy
