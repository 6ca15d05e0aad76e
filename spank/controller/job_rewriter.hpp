// Runs the policy's rewrites on a submission in slurmctld, and writes them into its description.
#pragma once

#include <optional>

#include "spank/job_desc/controller_visibility.hpp"
#include "spank/job_desc/slurm_record.hpp"
#include "spank/policy/model/decision.hpp"

namespace spolicy {

struct RewriteRequest {
  JobMessage& message;
  const SlurmRecord& job_desc;  // The same job, as Lua shows it.
  const ControllerVisibility& visibility;
  Release release;
  Site& site;
  DecideOptions
      options;  // The gate's limits. Its `runs` and `knows` only say whether time is left.
};

struct RewrittenJob {
  Submission typed;
  Decision decision;  // In audit mode the job stays as it is, and so this holds the checks too.
};

// Nothing if the job is left alone.
std::optional<RewrittenJob> rewrite_job(const RewriteRequest& request);

}  // namespace spolicy
