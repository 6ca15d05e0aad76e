#include "parser/read.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "parser/conflicts/consistency.hpp"
#include "parser/conflicts/env_overrides.hpp"
#include "parser/conflicts/exclusive_options.hpp"
#include "parser/model/limits.hpp"
#include "parser/options/variables.hpp"
#include "parser/reader.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

// Slurm takes the job id 4294967294 for none.
bool names_a_job(std::optional<std::string_view> job_id) {
  constexpr std::uint32_t no_job = 0xfffffffe;
  return job_id && static_cast<std::uint32_t>(leading_number(*job_id).number.value_or(0)) != no_job;
}

// It is decided before any value is checked, so that no step is ever held up.
bool is_step(std::span<const Group> groups, const Environment& environment) {
  std::optional<std::string_view> job_id;
  for (const Group& group : groups) {
    if (const auto inherited = environment.get("SLURM_JOB_ID")) job_id = inherited;
    for (const GivenOption& given : group.parsed.options) {
      if (given.name == "no-allocate") return true;
      if (given.name == "jobid") job_id = given.text;
    }
  }
  return names_a_job(job_id);
}

// A later release may take what the known ones refuse.
std::optional<std::string> conflict_in(const Submission& submission, const Component& as_checked,
                                       const Component& in_effect, const Environment& environment) {
  if (submission.release > latest_known) return std::nullopt;
  auto found = find_exclusion(as_checked, submission.command, submission.release);
  return found ? found
               : find_conflict(in_effect, submission.command, submission.release, environment);
}

MaybeHalt check_srun_program(const Group& group, const Component& component) {
  if (component.text("mpi") == "list") return NoJob{"--mpi=list only prints text"};
  if (group.operands.empty() && component.find("test-only") == nullptr) {
    return Refusal{"there is no program to run"};
  }
  return std::nullopt;
}

MaybeHalt read_salloc_or_srun(Reader& reader) {
  const bool srun = reader.submission.command == Command::srun;
  const auto groups = reader.groups_of(reader.arguments);
  if (srun && is_step(groups, reader.environment)) return NoJob{"it is a step, not a new job"};
  for (const Group& group : groups) {
    if (auto halt = reader.set_options(group.parsed)) return halt;
    if (auto halt = srun ? check_srun_program(group, reader.settings.current()) : std::nullopt)
      return halt;
    if (auto halt = reader.verify_component()) return halt;
    if (!reader.submission.first_operand && !group.operands.empty() &&
        group.operands[0].text != ":") {
      reader.submission.first_operand = group.operands[0].start;
    }
  }
  return std::nullopt;
}

}  // namespace

Reader::Reader(const Invocation& invocation)
    : environment(slurm_variables(invocation.environment)),
      spellings(spellings_for(invocation)),
      settings(invocation.command, invocation.release),
      submission{invocation.command, invocation.release, invocation.argv} {
  for (std::size_t index = 1; index < invocation.argv.size(); ++index) {
    arguments.push_back({invocation.argv[index], index, 1});
  }
}

std::vector<Group> Reader::groups_of(std::span<const Word> words) const {
  std::vector<Group> groups;
  while (groups.size() <= max_components) {
    ParsedWords parsed = parse_words(words, spellings, {});
    words = words.subspan(parsed.used);
    groups.push_back({std::move(parsed), words});
    // Only srun has a program in each group.
    const auto colon = std::ranges::find(words, ":", &Word::text);
    const bool separates =
        colon != words.end() && (colon == words.begin() || submission.command == Command::srun);
    if (groups.back().parsed.error || !separates) break;
    words = {colon + 1, words.end()};
  }
  return groups;
}

MaybeHalt Reader::set_options(const ParsedWords& command_line) {
  const std::size_t index = submission.components.size();
  if (index == max_components) {
    return TooHard{fmt::format("the job has more than {} components", max_components)};
  }
  if (auto halt = set_variables(environment, index, settings)) return halt;
  if (auto halt = settings.set_all(command_line.options)) return halt;
  if (command_line.error) return Refusal{*command_line.error};
  return std::nullopt;
}

MaybeHalt Reader::verify_component() {
  Component as_checked = settings.with_leftovers();
  drop_overridden_variables(as_checked, submission.release);
  drop_overridden_variables(settings.current(), submission.release);
  if (auto conflict = conflict_in(submission, as_checked, settings.current(), environment)) {
    return Refusal{*std::move(conflict)};
  }
  submission.components.push_back(settings.finish_component());
  export_to_next_component(submission.components.back(), settings, environment);
  return std::nullopt;
}

ParseResult Reader::finish(MaybeHalt halt) {
  for (const Component& component : submission.components) {
    if (halt || submission.release > latest_known) break;
    if (auto conflict =
            find_late_conflict(component, submission.command, submission.release, environment))
      halt = Refusal{std::move(*conflict)};
  }
  if (!halt) return std::move(submission);
  if (auto* refusal = std::get_if<Refusal>(&*halt))
    refusal->component = submission.components.size();
  return std::visit([](auto& reason) { return ParseResult(std::move(reason)); }, *halt);
}

std::optional<std::string> find_new_conflict(const Submission& submission,
                                             const Component& original, const Component& changed) {
  const auto conflict_of = [&submission](const Component& component) {
    return conflict_in(submission, component, component, {});
  };
  if (!conflict_of(changed) || conflict_of(original)) return std::nullopt;
  Component as_checked = changed;
  drop_overridden_variables(as_checked, submission.release);
  return conflict_of(as_checked);
}

ParseResult read_submission(const Invocation& invocation, const ScriptReader& read_script) {
  if (invocation.argv.size() > max_words) {
    return TooHard{fmt::format("the command line has more than {} words", max_words)};
  }
  Reader reader(invocation);
  return reader.finish(invocation.command == Command::sbatch ? read_sbatch(reader, read_script)
                                                             : read_salloc_or_srun(reader));
}

}  // namespace spolicy
