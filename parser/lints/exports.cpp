// Uses of --export that do more than they seem to.
#include <fmt/core.h>

#include <algorithm>

#include "parser/lints/finders.hpp"
#include "parser/lints/lint_helpers.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

// Null unless the user typed it for Slurm. One with quotes in it is left alone, since Slurm does
// not split that at every comma.
const GivenOption* typed_export(const Submission& submission) {
  const GivenOption* given = submission.components.front().find("export");
  const bool is_plain = given != nullptr && given->text && was_typed_for_slurm(given->origin) &&
                        given->text->find_first_of("\"'") == std::string::npos;
  return is_plain ? given : nullptr;
}

bool is_export_keyword(std::string_view element) {
  return is_keyword(element, {"all", "none", "nil"});
}

bool exports_all(const GivenOption& given) {
  return std::ranges::any_of(split(*given.text, ','),
                             [](auto element) { return is_keyword(element, {"all"}); });
}

// Whether the script sets up an environment, and then starts a step that is meant to have it.
bool starts_step_after_set_up(std::string_view script) {
  if (has_part(script, "SLURM_EXPORT_ENV") || has_part(script, "SRUN_EXPORT_ENV")) return false;
  bool has_set_up = false;
  for (Cursor text{script}; !text.done();) {
    const std::string_view line = trim(text.take_field("\n"));
    if (line.starts_with("srun ")) {
      // The options may go on in the next line.
      return has_set_up && !has_part(line, "--export") && !line.ends_with('\\');
    }
    has_set_up |= starts_with_keyword(line, {"module load", "module add", "ml ", "conda activate"});
  }
  return false;
}

}  // namespace

std::vector<Mistake> find_commas_in_exports(const Submission& submission,
                                            const SubmittingHost& host) {
  constexpr std::size_t most_elements = 1024;
  const GivenOption* given = typed_export(submission);
  if (given == nullptr) return {};
  const auto elements = split(*given->text, ',');
  const auto is_stray = [&host](std::string_view element) {
    if (has_part(element, "=") || is_export_keyword(element) || has_part(element, "$"))
      return false;
    if (!made_of(element, variable_letters) || Cursor{element}.at_one_of(decimal_digits))
      return true;
    // A name in capitals may be a variable that is set only on some days.
    return lower_case(element) == element && host.has_variable(element) == false;
  };
  for (std::size_t at = 1; at < std::min(elements.size(), most_elements); ++at) {
    if (!has_part(elements[at - 1], "=") || !is_stray(elements[at])) continue;
    Cursor kept{elements[at - 1]};
    const std::string name(kept.take_field("="));
    std::string value(kept.rest);
    std::vector<std::string> mended(elements.begin(), elements.end());
    std::size_t end = at;
    for (; end < elements.size() && is_stray(elements[end]); ++end) (value += ",") += elements[end];
    mended[at - 1] = name;
    mended.erase(mended.begin() + static_cast<std::ptrdiff_t>(at),
                 mended.begin() + static_cast<std::ptrdiff_t>(end));
    return {
        {0,
         fmt::format("--export ends a value at a comma, so {} is {}", name, in_quotes(kept.rest)),
         fmt::format(
             "Run {} first. {}", in_quotes(fmt::format("export {}={}", name, shell_quoted(value))),
             write_instead(submission, given->origin, long_form("export", join(mended, ",")))),
         given->origin}};
  }
  return {};
}

// A list that names a variable with no value shows that the user knows what the option does.
std::vector<Mistake> find_exports_without_all(const Submission& submission) {
  const GivenOption* given = typed_export(submission);
  const auto is_assignment = [](std::string_view element) { return has_part(element, "="); };
  if (given == nullptr || given->text->empty() ||
      !std::ranges::all_of(split(*given->text, ','), is_assignment)) {
    return {};
  }
  return {{0, "--export has no ALL, so the job gets none of your other variables or modules",
           write_instead(submission, given->origin, long_form("export", "ALL," + *given->text)),
           given->origin}};
}

std::vector<Mistake> find_exports_that_reach_steps(const Submission& submission) {
  const GivenOption* given = typed_export(submission);
  if (given == nullptr || !submission.script || exports_all(*given) ||
      !starts_step_after_set_up(submission.script->text)) {
    return {};
  }
  return {
      {0, "srun inherits this --export, so its tasks do not get the modules that the script loads",
       R"(Add the line "export SLURM_EXPORT_ENV=ALL" above the script's srun.)", given->origin}};
}

}  // namespace spolicy
