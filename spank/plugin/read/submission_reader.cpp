#include "spank/plugin/read/submission_reader.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "parser/model/release_differences.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/host/system/process.hpp"
#include "spank/host/system/script_file.hpp"
#include "spank/plugin/command/slurm_options.hpp"
#include "spank/plugin/read/guessed_options.hpp"
#include "spank/plugin/read/script_capture.hpp"

namespace spolicy {

SubmissionReader::SubmissionReader(Command command, std::span<char* const> words)
    : words_(words),
      invocation_{command, built_for, {words.begin(), words.end()}, process_environment()} {}

ParseResult SubmissionReader::read() {
  auto from_plugins = spank_options(invocation_.command);
  spank_option_count_ = from_plugins.size();
  // A release that is newer than the parser's table may have added an option that the parser would
  // take for an abbreviation of an old one. So Slurm's own table is always used there.
  if (by_release::is_unknown(built_for))
    return read_with(SlurmOptions().extra_options(invocation_.command));
  ParseResult parsed = read_with(std::move(from_plugins));
  if (!std::holds_alternative<Refusal>(parsed)) return parsed;
  // The line may hold an option that the running Slurm has and the parser's table lacks.
  auto from_slurm = SlurmOptions().extra_options(invocation_.command);
  return from_slurm.size() > spank_option_count_ ? read_with(std::move(from_slurm)) : parsed;
}

void SubmissionReader::capture_script_early() {
  // On a terminal, a mistyped option would wait for input before Slurm could complain of it.
  if (invocation_.command != Command::sbatch || script_ || isatty(STDIN_FILENO) == 1) return;
  const SlurmOptions slurm;
  std::vector<std::string> known;
  for (const option& row : slurm.rows()) known.emplace_back(row.name);
  auto extra = slurm.extra_options(invocation_.command);
  for (ExtraOption& guess : guess_options(words_, "", known)) {
    extra.push_back(std::move(guess));
  }
  read_with(std::move(extra));
}

void SubmissionReader::forget_variables(std::span<const std::string> names) {
  std::erase_if(invocation_.environment.entries, [names](std::string_view entry) {
    return std::ranges::find(names, entry.substr(0, entry.find('='))) != names.end();
  });
}

void SubmissionReader::add_held_options(std::vector<GivenOption> of_next_component) {
  invocation_.held_options.push_back(std::move(of_next_component));
}

bool SubmissionReader::has_new_spank_options() const {
  return spank_options(invocation_.command).size() > spank_option_count_;
}

std::optional<std::string_view> SubmissionReader::script() const {
  if (!script_ || !std::holds_alternative<std::string>(*script_)) return std::nullopt;
  return std::get<std::string>(*script_);
}

std::optional<Script> SubmissionReader::named_script() const {
  const auto text = script();
  if (!text) return std::nullopt;
  return Script{operand_.value_or("stdin"), std::string(*text)};
}

ParseResult SubmissionReader::read_with(std::vector<ExtraOption> extra_options) {
  invocation_.extra_options = std::move(extra_options);
  return read_submission(invocation_,
                         [this](const ScriptRequest& request) { return script_for(request); });
}

ScriptText SubmissionReader::script_for(const ScriptRequest& request) {
  if (script_ && operand_ == request.operand) return *script_;
  if (input_consumed_ && !(request.operand && find_script(request, environment()).regular)) {
    return TooHard{"sbatch took the script before a later plugin's options were known"};
  }
  operand_ = request.operand;
  script_ = capture_script(request, environment());
  return *script_;
}

}  // namespace spolicy
