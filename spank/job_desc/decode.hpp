// Turns what slurmctld shows of a job back into the options that would ask for it.
#pragma once

#include <functional>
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
  // For an update: what the job becomes if Slurm stops part-way. Each must pass too.
  std::vector<Submission> partly_updated;
};

DecodedJob decode_submission(const SlurmRecord& job_desc, const ControllerVisibility& visibility,
                             Release release);
// A job in the queue.
struct QueuedJob {
  const SlurmRecord& job_rec;
  // Slurm's copy of its description, which shows more than job_rec. Null in a release other than
  // the one built for. It costs a read of the job's files, so it is called only if needed.
  std::function<const JobMessage*()> description;
};

// The job, with the change in job_desc applied to it.
DecodedJob decode_update(const SlurmRecord& job_desc, const QueuedJob& job,
                         const ControllerVisibility& visibility, Release release, Site& site);

// --ntasks-per-gpu gives GPUs to a job that names none, and no record shows them. So the gate notes
// their number in this variable of the job's prolog.
inline constexpr const char* implied_gpus_variable = "POLICY_IMPLIED_GPUS";
std::optional<Count> implied_gpus(const Submission& submission);

// What those two share.

bool has_batch_script(const SlurmRecord& job_desc);
// The first word of the job's command line, or nothing.
std::string program_of(const SlurmRecord& job_desc);
// Adds the --site-* options that spank_job_env holds, each as SITE_NAME.
void add_site_options(const SlurmRecord& job, const ControllerVisibility& visibility,
                      Component& component);
// A site option's default arrives as if it were typed. So such a value is dropped, and whether the
// user typed it is unknown.
void drop_site_defaults(const ControllerVisibility& visibility, Component& component,
                        UncertainFields& uncertain);
// The commands lower the nodes to the tasks before they send them. From a client of the API or an
// update, the nodes stand.
void add_task_for_each_node(Component& component);
// Whether sbatch may have given the job this name by itself.
bool may_be_default_name(std::string_view name, std::string_view script_path);

}  // namespace spolicy
