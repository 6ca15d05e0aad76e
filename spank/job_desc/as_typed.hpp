// A rewrite acts on what the user typed, and not on what the command has worked out from that.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/model/environment.hpp"
#include "spank/job_desc/controller_visibility.hpp"
#include "spank/job_desc/encode.hpp"

namespace spolicy {

struct TypedJob {
  Submission submission;
  Sender sender;
  // The options that were left out because the others give the same values. The user may have
  // typed them all the same.
  std::vector<std::string_view> derived;
};

// --gres=gpu and --gpus-per-node arrive in one field. sbatch exports --gpus-per-node, and for any
// other sender the option is the one that the policy rewrites.
void choose_gpu_option(Component& component, Release release, const Environment& environment,
                       const ControllerVisibility& visibility);

// From a candidate of decode_submission(). `environment` needs only the job's SLURM_* variables.
TypedJob as_typed(Submission decoded, const SlurmRecord& job_desc,
                  const ControllerVisibility& visibility, const Environment& environment,
                  decltype(Sender::parse_date) parse_date);

}  // namespace spolicy
