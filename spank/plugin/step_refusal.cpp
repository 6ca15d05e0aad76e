#include "spank/plugin/step_refusal.hpp"

#include <dlfcn.h>
#include <slurm/slurm_errno.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "parser/values/numbers.hpp"
#include "spank/cluster/request/amounts.hpp"
#include "spank/host/slurm/load_job.hpp"
#include "spank/host/system/process.hpp"
#include "spank/plugin/output/output.hpp"
#include "spank/plugin/output/refusal.hpp"
#include "spank/plugin/read/submission_reader.hpp"

namespace spolicy {
namespace {

// The parser reads no option of a step, so it is told of no job.
SubmissionReader reader_of_step(std::span<char* const> words) {
  SubmissionReader reader(Command::srun, words);
  reader.forget_variables(std::array<std::string, 1>{"SLURM_JOB_ID"});
  return reader;
}

// Slurm gives these for a step that lacks any resource, since it counts the CPUs that are left.
bool is_general_error(int error) {
  return error == ESLURM_TOO_MANY_REQUESTED_CPUS || error == ESLURM_BAD_TASK_COUNT ||
         error == ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE || error == ESLURM_INVALID_NODE_COUNT;
}

// srun finds too few nodes by itself, and then sets no error number.
bool gives_error(Check check, int error) {
  using enum Check;
  if (check == node_count || check == hosts || is_general_error(error)) return true;
  if (error == ESLURM_INVALID_TASK_MEMORY) return check == memory_on_node;
  return (error == ESLURM_INVALID_GRES || error == ESLURM_INSUFFICIENT_GRES) &&
         (check == gres_kind || check == gres_on_node || check == gres_in_job);
}

bool may_lack_nodes(const Component& step, Release release, const Environment& environment) {
  const Amounts asked = amounts_of(step, release);
  const auto in_job = parse_integer(environment.get("SLURM_JOB_NUM_NODES").value_or(""));
  const Count least =
      std::max(asked.nodes ? asked.nodes->least : 0, asked.listed_hosts.value_or(0));
  return step.text("exclude") || (in_job && least > *in_job);
}

}  // namespace

std::string explain_refused_step_line(std::span<char* const> words) {
  SubmissionReader reader = reader_of_step(words);
  const ParseResult parsed = reader.read();
  const auto* refusal = std::get_if<Refusal>(&parsed);
  return refusal != nullptr ? explain_refused_line(*refusal, reader.invocation(), std::nullopt)
                            : "";
}

std::string explain_refused_step(std::span<char* const> words, int error) {
  const ParseResult parsed = reader_of_step(words).read();
  const auto* submission = std::get_if<Submission>(&parsed);
  if (submission == nullptr || submission->components.size() != 1) return {};
  const Component& step = submission->components.front();
  if (step.find("test-only") != nullptr || step.find("het-group") != nullptr) return {};
  const Environment environment = process_environment();
  const auto matches = [error](Check check) { return gives_error(check, error); };
  const bool is_for_size = matches(Check::memory_on_node) || matches(Check::gres_kind);
  if (!is_for_size && !may_lack_nodes(step, submission->release, environment)) return {};

  const auto job = parse_integer(environment.get("SLURM_JOB_ID").value_or(""));
  const auto allocation =
      job ? load_allocation(RTLD_DEFAULT, static_cast<std::uint32_t>(*job)) : std::nullopt;
  const auto cause = allocation
                         ? why_step_was_refused(step, submission->release, *allocation, matches)
                         : std::nullopt;
  return cause
             ? render_cause(*cause, 0, *submission, presentation_for(Command::srun, STDERR_FILENO))
             : "";
}

}  // namespace spolicy
