// Runs the policy's rewrites on a submission in slurmctld, and writes them into its description.
#pragma once

#include <optional>

#include "spank/job_desc/controller_visibility.hpp"
#include "spank/job_desc/decode.hpp"
#include "spank/job_desc/judge/job_message.hpp"
#include "spank/job_desc/slurm_record.hpp"
#include "spank/policy/model/decision.hpp"

namespace spolicy {

struct RewriteRequest {
  JobMessage& message;
  const MessageTools& tools;
  const SlurmRecord& job_desc;  // The same job, as Lua shows it.
  const ControllerVisibility& visibility;
  Release release;
  Site& site;
  DecideOptions options;  // The gate's limits.
};

struct RewrittenJob {
  Submission typed;
  Decision decision;  // In audit mode the job stays as it is, and so this holds the checks too.
  // The changes that lead from the job that arrived back to what the user typed.
  std::vector<OptionChange> as_marked;
};

// `arrived` is the job as decode_submission() gives it.
RewrittenJob rewrite_job(const RewriteRequest& request, const DecodedJob& arrived);

void apply_mark(const std::vector<OptionChange>& mark, Component& component);

}  // namespace spolicy
