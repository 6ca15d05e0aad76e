// Names for a batch job's output that do not suit the job.
#include <fmt/core.h>

#include "parser/lints/finders.hpp"
#include "parser/lints/lint_helpers.hpp"
#include "parser/model/release_differences.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

// The letters that follow "%" in a file name, each with any width before it.
std::string pattern_letters(std::string_view name) {
  std::string letters;
  Cursor text{name};
  for (text.take_field("%"); !text.done(); text.take_field("%")) {
    text.take_while(decimal_digits);
    letters += text.take(1);
  }
  std::erase(letters, '%');
  return letters;
}

std::string letters_that_slurm_fills(Release release) {
  return std::string("AJNajnstux") + (by_release::log_names_take_b(release) ? "b" : "") +
         (by_release::log_names_take_r_and_s(release) ? "rS" : "");
}

// "run.out" becomes "run_%a.out".
std::string with_task_number(std::string name) {
  const std::size_t file = name.rfind('/') + 1;
  const std::size_t dot = name.rfind('.');
  return name.insert(dot != std::string::npos && dot > file ? dot : name.size(), "_%a");
}

std::string with_all_replaced(std::string text, std::string_view part, std::string_view by) {
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + by.size())) {
    text.replace(at, part.size(), by);
  }
  return text;
}

bool is_batch_log(const Submission& submission, const GivenOption& given) {
  return submission.command == Command::sbatch && given.origin.dialect == Dialect::sbatch &&
         (given.name == "output" || given.name == "error") && !given.text->empty() &&
         !given.text->starts_with("/dev/") && !is_keyword(*given.text, {"none"});
}

}  // namespace

// Another lint reports a variable in a directive.
std::optional<MessageAndHint> check_shared_array_log(const Submission& submission,
                                                     const Component& job,
                                                     const GivenOption& given) {
  const std::string_view indexes = Cursor{job.text("array").value_or("")}.take_field("%");
  const bool is_appended = starts_with_keyword(job.text("open-mode").value_or(""), {"a"});
  if (!is_batch_log(submission, given) || is_appended || has_part(*given.text, "$")) {
    return std::nullopt;
  }
  Cursor range{indexes};
  const auto first = range.take_field("-");
  const bool has_several = has_part(indexes, ",") || (!range.done() && range.rest != first);
  if (!has_several || pattern_letters(*given.text).find_first_of("ajJS") != std::string::npos) {
    return std::nullopt;
  }
  return MessageAndHint{
      fmt::format("every task of the array writes to {}, and overwrites the others",
                  in_quotes(*given.text)),
      write_instead(submission, given.origin,
                    long_form(given.name, with_task_number(*given.text)))};
}

std::optional<MessageAndHint> check_bad_log_name(const Submission& submission, const Component& job,
                                                 const GivenOption& given) {
  const std::string& name = *given.text;
  // A backslash turns the patterns off, on purpose.
  if (!is_batch_log(submission, given) || has_part(name, "\\") || has_part(name, "$")) return {};
  const auto instead = [&](const std::string& other) {
    return write_instead(submission, given.origin, long_form(given.name, other));
  };
  if (submission.script && submission.script->name == name && job.find("chdir") == nullptr) {
    return MessageAndHint{
        fmt::format("--{} names the script itself, which the job overwrites", given.name),
        instead(name + ".%j.out")};
  }
  const std::string letters = pattern_letters(name);
  const auto unknown = letters.find_first_not_of(letters_that_slurm_fills(submission.release));
  if (unknown == std::string::npos || by_release::is_unknown(submission.release))
    return std::nullopt;
  const std::string pattern = {'%', letters[unknown]};
  const bool is_letter = lower_case(pattern)[1] >= 'a' && lower_case(pattern)[1] <= 'z';
  // LSF writes an array's index as %I. After a stray "%", the "j" has usually been left out.
  const std::string meant = pattern == "%I" ? "%a" : is_letter ? "%j" : "%j" + pattern.substr(1);
  return MessageAndHint{fmt::format("Slurm {} has no pattern {} for a file name, and leaves it as "
                                    "it is",
                                    to_text(submission.release), in_quotes(pattern)),
                        instead(with_all_replaced(name, pattern, meant))};
}

std::optional<MessageAndHint> check_index_without_array(const Submission& submission,
                                                        const Component& job,
                                                        const GivenOption& given) {
  if (!is_batch_log(submission, given) || job.find("array") != nullptr ||
      has_part(*given.text, "\\"))
    return std::nullopt;
  const std::string letters = pattern_letters(*given.text);
  if (!has_part(letters, "a")) return std::nullopt;
  std::string name = *given.text;
  if (letters.find_first_of("AjJ") != std::string::npos) {
    for (const char* index : {"_%a", "-%a", ".%a"}) name = with_all_replaced(name, index, "");
  }
  name = with_all_replaced(name, "%a", "%j");
  const bool is_mended = !has_part(pattern_letters(name), "a");
  return MessageAndHint{
      fmt::format("this job is no array, so %a in --{} becomes 4294967294", given.name),
      (is_mended ? write_instead(submission, given.origin, long_form(given.name, name))
                 : "Use %j.") +
          " If you meant an array, add --array."};
}

}  // namespace spolicy
