// After "Gres=gpu:0", a job's record shows no GPU, and the job still gets those that it had. The
// gate would then judge each later update as if it had none.
#pragma once

#include <string>
#include <vector>

#include "parser/model/release.hpp"
#include "spank/job_desc/slurm_record.hpp"

namespace spolicy {

struct KeptGres {
  char* JobMessage::*field;
  std::string
      text;  // It has the effect of the update's own text, and shows all that the job keeps.
};

// `job` is the description of the job as it is now.
std::vector<KeptGres> gres_kept_by_update(const JobMessage& change, const JobMessage& job,
                                          Release release);

}  // namespace spolicy
