// Says where and why sbatch, salloc or srun refuses its own options, and how to mend them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parser/model/option_change.hpp"
#include "parser/refusals/trial.hpp"

namespace spolicy {

// The texts hold the user's own words unescaped.
struct RefusedLine {
  std::string message;
  std::string hint;             // A change that it offers has been tried, by parsing again.
  std::vector<Origin> origins;  // At least one. Two for options that exclude each other.
  // The hint's change, if the command then takes the whole submission. An option that does not
  // exist has its dashes, and a variable is env.NAME.
  std::vector<OptionChange> fix;
  Submission typed;  // What the origins point into. It has no components.
};

// `script` is the one that was read, if the command got that far. Gives nothing if there is nothing
// to add to Slurm's message.
std::optional<RefusedLine> explain_line(const Refusal& refusal, const Invocation& invocation,
                                        std::optional<Script> script, const TrialHost& host);

}  // namespace spolicy
