// Turns what slurmctld shows of a job back into the options that would ask for it.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "parser/model/submission.hpp"
#include "spank/job_desc/controller_visibility.hpp"
#include "spank/job_desc/slurm_record.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// One way in which the user may have asked for the job.
struct Candidate {
  Submission submission;
  std::optional<Submission> before;  // For an update: the job as it is now.
};

struct DecodedJob {
  // The likeliest comes first. A job is refused only if all of them are. If there are none, there
  // is nothing to judge.
  std::vector<Candidate> candidates;
  UncertainFields uncertain;
};

DecodedJob decode_submission(const SlurmRecord& job_desc, const ControllerVisibility& visibility,
                             Release release);
// The job in job_rec, with the change in job_desc applied to it.
DecodedJob decode_update(const SlurmRecord& job_desc, const SlurmRecord& job_rec,
                         const ControllerVisibility& visibility, Release release, Site& site);

// What those two share.

// Whether job_desc or job_rec shows a batch script, or what only sbatch sends with one.
bool has_batch_script(const SlurmRecord& job);
// Adds the --site-* options that spank_job_env holds, each under `prefix` and then SITE_NAME.
void add_site_options(const SlurmRecord& job, std::string_view prefix,
                      const ControllerVisibility& visibility, Component& component);
// A site option's default arrives as if it were typed. So such a value is dropped, and whether the
// user typed it is unknown.
void drop_site_defaults(const ControllerVisibility& visibility, Component& component,
                        UncertainFields& uncertain);
// Whether sbatch may have given the job this name by itself.
bool may_be_default_name(std::string_view name, std::string_view script_path);

}  // namespace spolicy
