// Works out from sacct's record what the user may have asked for.
#pragma once

#include <vector>

#include "parser/model/parse_result.hpp"
#include "spank/cli/sacct/option_set.hpp"
#include "spank/cli/sacct/sacct_job.hpp"

namespace spolicy {

using OptionList = std::vector<GivenOption>;

// A part of the request that has several possible spellings. For 8 CPUs, those are
// --cpus-per-task=8 and --ntasks=8. The spellings are the extremes, so any other lies between them.
struct Alternatives {
  OptionSet options;
  std::vector<OptionList> spellings;  // The likeliest comes first.
};

struct PastRequest {
  Submission submission;  // With the options that are certain.
  std::vector<Alternatives> alternatives;
  // The options that are as in `submission` or in one of the spellings, whether given or not.
  OptionSet typed;
  // Those, and the options whose effect is in the record although their spelling is not.
  OptionSet recorded;
  // Those that were typed or else got the same value by default.
  OptionSet same_by_default;
  bool is_whole_line = false;  // The line is all that the user gave, as far as the record shows.
  bool knows_command = false;
  bool knows_gpu_type = true;
  bool has_all_gres = false;
};

// `site` has the cluster's defaults, as far as they are known.
PastRequest past_request(const SacctJob& job, const std::vector<ExtraOption>& extra_options,
                         Site& site);

// With one spelling for each of its alternatives.
Submission submission_with(const PastRequest& request, const std::vector<std::size_t>& spellings);

const OptionSet& gpu_option_set();

}  // namespace spolicy
