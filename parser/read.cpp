#include "parser/read.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "parser/conflicts/consistency.hpp"
#include "parser/conflicts/env_overrides.hpp"
#include "parser/conflicts/exclusive_options.hpp"
#include "parser/model/limits.hpp"
#include "parser/model/release_differences.hpp"
#include "parser/options/env_options.hpp"
#include "parser/options/option_queries.hpp"
#include "parser/reader.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

// Slurm treats the job id 4294967294 (NO_VAL) as no job.
bool names_a_job(std::optional<std::string_view> job_id) {
  constexpr std::uint32_t no_job = 0xfffffffe;
  return job_id && static_cast<std::uint32_t>(leading_number(*job_id).number.value_or(0)) != no_job;
}

// This runs before any value is checked, so that the parser never refuses a job step.
bool is_step(std::span<const OptionGroup> groups, const Environment& environment) {
  std::optional<std::string_view> job_id;
  for (const OptionGroup& group : groups) {
    if (const auto inherited = environment.get("SLURM_JOB_ID")) job_id = inherited;
    for (const GivenOption& given : group.parsed.options) {
      if (given.name == "no-allocate") return true;
      if (given.name == "jobid") job_id = given.text;
    }
  }
  return names_a_job(job_id);
}

// `as_checked` is `in_effect` plus the options that Slurm has reset but still marks as set. Nothing
// is checked for an unknown release, which may accept what the known ones refuse.
std::optional<std::string> conflict_in(const Submission& submission, const Component& as_checked,
                                       const Component& in_effect, const Environment& environment) {
  if (by_release::is_unknown(submission.release)) return std::nullopt;
  auto found = find_exclusion(as_checked, in_effect, submission.command, submission.release);
  return found ? found
               : find_conflict(in_effect, submission.command, submission.release, environment);
}

// After a component, the command exports a few options to its own environment, where the next
// component picks them up. This adds those variables to `environment`.
void export_last_component(const Submission& submission, Environment& environment) {
  const Component& component = submission.components.back();
  const auto export_as = [&](std::string_view option, std::string_view variable) {
    const auto text = component.text(option);
    if (!text) return;
    environment.entries.insert(environment.entries.begin(), fmt::format("{}={}", variable, *text));
  };
  if (submission.command == Command::srun) {
    if (by_release::srun_passes_network_on(submission.release))
      export_as("network", "SLURM_NETWORK");
  } else if (hint_applies(component, submission.release)) {
    export_as("hint", "SLURM_HINT");
  }
}

// A check's reason names the options that it is about.
Refusal blaming_options(std::string reason, const Component& component) {
  Refusal refusal{std::move(reason), Refusal::Kind::conflict};
  const std::string words = refusal.reason + " ";
  for (const GivenOption& given : component.options) {
    if (!has_part(words, "--" + given.name + " ") && !has_part(words, "--" + given.name + "="))
      continue;
    if (Refusal invalid = invalid_value(given); invalid.reason == refusal.reason) return invalid;
    refusal.blamed.push_back(given);
  }
  return refusal;
}

MaybeStop check_srun_program(const OptionGroup& group, const Component& component) {
  if (component.text("mpi") == "list") return NoJob{"--mpi=list only prints text"};
  if (group.operands.empty() && component.find("test-only") == nullptr) {
    return Refusal{"there is no program to run"};
  }
  return std::nullopt;
}

MaybeStop read_salloc_or_srun(Reader& reader) {
  const bool srun = reader.submission.command == Command::srun;
  const auto groups = reader.groups_of(reader.arguments);
  if (srun && is_step(groups, reader.environment)) return NoJob{"it is a step, not a new job"};
  for (const OptionGroup& group : groups) {
    if (auto stop = reader.set_options(group.parsed)) return stop;
    if (auto stop = srun ? check_srun_program(group, reader.store.current()) : std::nullopt)
      return stop;
    if (auto stop = reader.check_and_add_component()) return stop;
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
      getopt_table(getopt_table_for(invocation)),
      held_options(invocation.held_options),
      store(invocation.command, invocation.release, option_sharing_storage),
      submission{invocation.command, invocation.release, invocation.argv} {
  submission.has_hostfile = environment.get("SLURM_HOSTFILE").has_value();
  for (std::size_t index = 1; index < invocation.argv.size(); ++index) {
    arguments.push_back({invocation.argv[index], index, 1});
  }
}

std::vector<OptionGroup> Reader::groups_of(std::span<const Word> words) const {
  std::vector<OptionGroup> groups;
  while (groups.size() <= max_components) {
    ParsedWords parsed = parse_words(words, getopt_table, {});
    words = words.subspan(parsed.used);
    groups.push_back({std::move(parsed), words});
    // srun has a program before each ':'. For the other commands, a ':' separates groups only
    // if it directly follows the options.
    const auto colon = std::ranges::find(words, ":", &Word::text);
    const bool separates =
        colon != words.end() && (colon == words.begin() || submission.command == Command::srun);
    if (groups.back().parsed.error || !separates) break;
    words = {colon + 1, words.end()};
  }
  return groups;
}

MaybeStop Reader::set_options(const ParsedWords& command_line) {
  const std::size_t index = submission.components.size();
  if (index == max_components) {
    return TooHard{fmt::format("the job has more than {} components", max_components)};
  }
  if (auto stop = set_variables(environment, index, store)) return stop;
  if (index < held_options.size()) {
    for (const GivenOption& held : held_options[index]) store.set_filter_default(held);
  }
  if (auto stop = store.set_all(command_line.options)) return stop;
  if (command_line.error) return *command_line.error;
  return std::nullopt;
}

MaybeStop Reader::check_and_add_component() {
  if (auto conflict = find_conflict_before_overrides(store.current(), submission.release))
    return blaming_options(*std::move(conflict), store.current());
  Component as_checked = store.with_reset_options();
  drop_overridden_variables(as_checked, submission.release);
  drop_overridden_variables(store.current(), submission.release);
  if (auto conflict = conflict_in(submission, as_checked, store.current(), environment)) {
    return blaming_options(*std::move(conflict), store.current());
  }
  submission.components.push_back(store.finish_component());
  export_last_component(submission, environment);
  return std::nullopt;
}

ParseResult Reader::finish(MaybeStop stop) {
  for (const Component& component : submission.components) {
    if (stop || by_release::is_unknown(submission.release)) break;
    if (auto conflict =
            find_late_conflict(component, submission.command, submission.release, environment))
      stop = blaming_options(std::move(*conflict), component);
  }
  if (!stop) return std::move(submission);
  if (auto* refusal = std::get_if<Refusal>(&*stop))
    refusal->component = submission.components.size();
  return std::visit([](auto& reason) { return ParseResult(std::move(reason)); }, *stop);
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
