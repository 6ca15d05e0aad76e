// `scontrol update` is never rewritten. So it is refused if the job would then need a rewrite.
#pragma once

#include "spank/policy/evaluate/decision_builder.hpp"

namespace spolicy {

// Whether an update must leave the job as this edit would. `changes_option` says whether the update
// changes the edit's own option.
bool binds_updates(const Edit& edit, bool changes_option);

// Whether any component has the option in one of these and not the other, or with another value.
bool changes_option(const Submission& before, const Submission& after, std::string_view option);

// A job, and what the edits that bind an update make of it.
struct RewrittenState {
  const Submission& job;
  Decision decision;
};

// Refuses a rewrite of an option that the update changes, and one that the job did not need before.
// A job that is older than a rule can thus still be changed in other ways.
void refuse_undone_rewrites(DecisionBuilder& builder, const Policy& policy,
                            const RewrittenState& before, const RewrittenState& after);

}  // namespace spolicy
