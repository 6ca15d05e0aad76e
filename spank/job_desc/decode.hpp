// From what slurmctld shows of a job back to the options that ask for it.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "parser/model/submission.hpp"
#include "spank/controller/slurm_lua.hpp"
#include "spank/job_desc/controller_visibility.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// One way in which the job may have been asked for.
struct Candidate {
  Submission submission;
  std::optional<Submission> before;  // For an update: the job as it stands.
};

struct Description {
  // The likeliest first. A job is refused only if all of them are. None: there is nothing to judge.
  std::vector<Candidate> candidates;
  UncertainFields doubts;
};

Description describe_submission(const LuaTable& job_desc, const ControllerVisibility& visibility,
                                Release release);
// The change in job_desc, laid over job_rec.
Description describe_update(const LuaTable& job_desc, const LuaTable& job_rec,
                            const ControllerVisibility& visibility, Release release, Site& site);

// Whether job_desc or job_rec is of a batch job.
bool is_batch_job(const LuaTable& job);
// The least nodes that a command sends for these options. --nodes gives an upper bound too.
std::optional<Count> implied_nodes(std::string_view nodelist, std::optional<Count> tasks,
                                   std::optional<Count> tasks_per_node);
// The commands that may have sent a job that is no batch job, the likeliest first.
std::vector<Command> interactive_commands(const LuaTable& job, Release release);
// The --site-* options of a submission.
void add_site_options_sent(const LuaTable& job_desc, const ControllerVisibility& visibility,
                           Component& component);
// Adds the --site-* options that spank_job_env holds as `prefix`SITE_NAME.
void add_site_options(const LuaTable& job, std::string_view prefix,
                      const ControllerVisibility& visibility, Component& component);
// A default arrives as if it were typed, so such a value is taken out again and left in doubt.
void doubt_site_defaults(const ControllerVisibility& visibility, Component& component,
                         UncertainFields& doubts);
// The name that sbatch gives a job by itself, from its script's path.
bool may_be_default_name(std::string_view name, std::string_view script_path);

}  // namespace spolicy
