// Reads sacct's SubmitLine, which is the words of a command joined by spaces, with no quotes.
#pragma once

#include <optional>
#include <string>

#include "parser/model/parse_result.hpp"
#include "spank/cli/sacct/sacct_job.hpp"

namespace spolicy {

struct SubmitLine {
  Submission submission;
  // False if a script may have given more options, or if the end of the line was left out.
  bool has_all_options = false;
  // An option whose value may have more words than it was given here.
  std::optional<std::string> unclear_option;
};

// Nothing if the job has no line that sbatch, salloc or srun would take.
std::optional<SubmitLine> read_submit_line(const SacctJob& job,
                                           const std::vector<ExtraOption>& extra_options);

// For a command line whose script, if it has one, is not known.
ParseResult read_without_script(const Invocation& invocation);

}  // namespace spolicy
