// $VARIABLE and ~ in directives. They stay as they are, because no shell reads a directive.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "parser/lints/finders.hpp"
#include "parser/lints/lint_helpers.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

// What Slurm itself fills into the name of a job's output, error or input file.
constexpr auto file_name_patterns = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"USER", "%u"},
    {"LOGNAME", "%u"},
    {"SLURM_JOB_ID", "%j"},
    {"SLURM_JOBID", "%j"},
    {"SLURM_JOB_NAME", "%x"},
    {"SLURM_ARRAY_JOB_ID", "%A"},
    {"SLURM_ARRAY_TASK_ID", "%a"},
});

// Turns "$USER.out" into "%u.out". Returns nothing if a variable has no pattern in Slurm.
std::optional<std::string> with_patterns(const GivenOption& given) {
  if (given.name != "output" && given.name != "error" && given.name != "input") return std::nullopt;
  std::string result;
  std::string_view rest = *given.text;
  while (const auto expansion = first_expansion(rest)) {
    Cursor name{expansion->substr(1)};
    name.skip("{");
    const auto* row = std::ranges::find(file_name_patterns, name.take_field("}"),
                                        [](const auto& each) { return each.first; });
    if (row == file_name_patterns.end()) return std::nullopt;
    const auto start = static_cast<std::size_t>(expansion->data() - rest.data());
    result.append(rest.substr(0, start)).append(row->second);
    rest.remove_prefix(start + expansion->size());
  }
  return result.append(rest);
}

}  // namespace

std::optional<MessageAndHint> check_unexpanded_variable(const Submission& submission,
                                                        const Component& /*job*/,
                                                        const GivenOption& given) {
  // A comment may mention dollars, and a burst buffer or another plugin may expand variables
  // itself.
  const bool read_by_others =
      given.name == "comment" || given.name == "bb" || is_other_plugins_option(given);
  if (given.origin.kind != Origin::Kind::directive || read_by_others) return std::nullopt;
  const std::string_view value = *given.text;
  const bool home = value == "~" || (value.starts_with('~') && has_part(value, "/"));
  const auto expansion = home ? "~" : first_expansion(value);
  if (!expansion || has_part(as_typed(submission, given.origin), "\\$")) return std::nullopt;

  MessageAndHint found{fmt::format("{} is not expanded in a directive, so --{} is {}",
                                   in_quotes(*expansion), given.name, in_quotes(value))};
  const auto patterned = home ? std::nullopt : with_patterns(given);
  if (patterned && is_sbatch_directive(given.origin)) {
    found.hint = write_instead(submission, given.origin, long_form(given.name, patterned));
  } else {
    // A shell expands "~" only at the start of a word, and outside quotes.
    const auto word =
        has_part(value, " ") && !home ? fmt::format("\"{}\"", value) : std::string(value);
    found.hint = fmt::format(
        "Write the value out, or give it on the command line: {}.",
        in_quotes(fmt::format("sbatch --{} {} {}", given.name, word, submission.script->name)));
  }
  return found;
}

}  // namespace spolicy
