#include "spank/cli/sacct/submit_line.hpp"

#include <algorithm>

#include "parser/read.hpp"
#include "parser/values/cursor.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

// An option whose value may be a sentence or a command, and so hold words that look like options.
struct ProseOption {
  std::string_view name;
  std::size_t value_start;  // In its word. It is past the end if the value is the next word.
};

std::optional<ProseOption> prose_option(std::string_view word) {
  constexpr std::size_t shortest_abbreviation = 3;
  if (word.starts_with("-J")) return ProseOption{"job-name", word.size() > 2 ? 2U : 3U};
  if (!word.starts_with("--")) return std::nullopt;
  const std::string_view typed = word.substr(2, word.find('=') - 2);
  for (const std::string_view name : {"wrap", "job-name", "comment", "extra", "bb"}) {
    if (name == typed || (typed.size() >= shortest_abbreviation && name.starts_with(typed)))
      return ProseOption{name, typed.size() + 3};
  }
  return std::nullopt;
}

struct LineWords {
  List words;
  bool is_cut = false;
  std::optional<std::string> unclear_option;
};

// The length of the value that starts `rest`, if the job's record or the rest of the line shows it.
std::optional<std::size_t> prose_length(std::string_view option, std::string_view rest,
                                        const SacctJob& job) {
  const auto& recorded = option == "job-name" ? job.name : job.comment;
  if ((option == "job-name" || option == "comment") && recorded && !recorded->empty() &&
      rest.starts_with(*recorded + ' ')) {
    return recorded->size();
  }
  // sbatch takes no operand beside --wrap.
  const bool is_last = !has_part(rest, " ") || (option == "wrap" && !has_part(rest, " -"));
  return is_last ? std::optional(rest.size()) : std::nullopt;
}

LineWords words_of_line(const SacctJob& job) {
  LineWords line;
  for (Cursor rest{job.submit_line.value()}; !rest.done() && !line.is_cut;) {
    const auto option = prose_option(rest.rest.substr(0, rest.rest.find(' ')));
    if (!option) {
      line.words.emplace_back(rest.take_field(" "));
      continue;
    }
    rest.take(option->value_start);
    const auto length = prose_length(option->name, rest.rest, job);
    const std::string_view value = rest.take(length.value_or(rest.rest.find(' ')));
    line.words.push_back(std::string("--").append(option->name).append("=").append(value));
    if (!length) line.unclear_option = option->name;
    line.is_cut = !length && has_part(rest.rest, " -");
    // The last word is the script or the program.
    if (!length && rest.rest.find(' ', 1) == std::string_view::npos && !line.is_cut &&
        !job.submit_line->starts_with("salloc"))
      line.unclear_option.reset();
    rest.take(1);
  }
  if (line.is_cut && line.unclear_option != "wrap") line.words.emplace_back("program");
  return line;
}

// A path with a space in it ends too early, and its other half is taken for the script.
const GivenOption* path_before_operand(const Submission& submission, const SacctJob& job) {
  const std::size_t operand = submission.first_operand.value_or(submission.argv.size());
  if (operand + 1 >= submission.argv.size()) return nullptr;
  const std::string& program = submission.argv[operand];
  if (job.name == program.substr(program.rfind('/') + 1)) return nullptr;
  for (const GivenOption& given : submission.components.front().options) {
    const bool may_have_spaces =
        given.name.starts_with("site-") ||
        is_keyword(given.name, {"chdir", "output", "error", "input", "export"});
    if (may_have_spaces && given.origin.start + given.origin.length == operand) return &given;
  }
  return nullptr;
}

}  // namespace

ParseResult read_without_script(const Invocation& invocation) {
  return read_submission(invocation,
                         [](const ScriptRequest&) -> ScriptText { return "#!/bin/sh\ntrue\n"; });
}

std::optional<SubmitLine> read_submit_line(const SacctJob& job,
                                           const std::vector<ExtraOption>& extra_options) {
  if (!job.submit_line) return std::nullopt;
  LineWords line = words_of_line(job);
  const auto command = line.words.empty() ? std::nullopt : command_named(line.words.front());
  if (!command) return std::nullopt;
  ParseResult parsed = read_without_script({.command = *command,
                                            .release = built_for,
                                            .argv = std::move(line.words),
                                            .extra_options = extra_options});
  auto* submission = std::get_if<Submission>(&parsed);
  if (submission == nullptr) {
    return SubmitLine{{.command = *command, .release = built_for, .components = {{}}}};
  }
  if (const GivenOption* path = path_before_operand(*submission, job)) {
    line.unclear_option = path->name;
    line.is_cut = true;
  }
  const bool has_all_options = !line.is_cut && !submission->script;
  return SubmitLine{std::move(*submission), has_all_options, std::move(line.unclear_option)};
}

}  // namespace spolicy
