// One submission to give both the filter and the policy. It is generated from what they mention, or
// from the record of a past job.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spank/cli/sacct/past_request.hpp"
#include "spank/host/audit/record.hpp"

namespace spolicy {

struct GeneratedJob {
  Command command = Command::sbatch;
  OptionList options;
  std::string user;
  std::string folder;  // Where it is typed.
  List program;        // A script or a program, and its arguments. Without them it runs `true`.
  std::optional<GivenOption> update;  // What its user then changes, while the job is held.
  bool is_step = false;               // An srun inside a job.
};

// The command that submits it.
List words_of(const GeneratedJob& job);
// The same, or the whole update, quoted for a shell.
std::string command_line_of(const GeneratedJob& job);
// Such as "TimeLimit" for "time". Empty for an option whose updates are not compared.
std::string_view update_key(std::string_view option);

// Each gives nothing for a heterogeneous job or an update. `usual` has what the record lacks.
std::optional<GeneratedJob> generated_job_of(const Record& record, GeneratedJob usual);
std::optional<GeneratedJob> generated_job_of(const SacctJob& job, const PastRequest& request,
                                             const GeneratedJob& usual);

}  // namespace spolicy
