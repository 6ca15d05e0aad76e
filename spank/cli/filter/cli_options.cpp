#include "spank/cli/filter/cli_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "parser/model/release_differences.hpp"
#include "parser/options/option_table.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"
#include "spank/cli/filter/job_fields.hpp"
#include "spank/policy/model/value.hpp"

namespace spolicy {
namespace {

// What these options read as if they are not given. Any other flag is "unset", and the rest are
// nil.
constexpr auto texts_when_not_given = std::to_array<std::pair<const char*, std::string_view>>({
    {"-2",
     "cores-per-socket kill-on-bad-exit nice ntasks-per-core ntasks-per-gpu ntasks-per-node "
     "ntasks-per-socket ntasks-per-tres relative sockets-per-node threads-per-core"},
    {"0", "cpus-per-gpu cpus-per-task immediate kill-command priority quiet treewidth verbose"},
    {"unset",
     "core-spec exclusive extra-node-info gres-flags jobid kill-on-invalid-dep mem-bind no-kill "
     "oom-kill-step power requeue resv-ports segment switches thread-spec"},
    {"Unknown", "begin deadline"},
    {"NONE", "mail-type"},
    {"-1", "mincpus"},
    {"1-0", "nodes"},
    {"1", "ntasks"},
    {"NotSet", "profile"},
    {"0@0", "signal"},
});

bool reads_as_flag(const Option& option, Release release) {
  return option.name == "pty" ? !by_release::cli_filter_pty_is_text(release)
                              : option.type == ValueType::flag;
}

std::optional<std::string> text_when_not_given(const Option& option, Release release) {
  for (const auto& [text, names] : texts_when_not_given) {
    if (has_word(names, option.name)) return text;
  }
  if (has_word("time time-min", option.name) && !by_release::cli_filter_time_may_be_nil(release))
    return "2982616-04:14:00";
  return reads_as_flag(option, release) ? std::optional("unset") : std::nullopt;
}

// In the largest unit that divides it. 0 is divided by them all, and so runs out of units.
std::string size_as_read(Count size) {
  std::string_view units = "MGTP?";
  for (; units.size() > 1 && size % 1024 == 0; units.remove_prefix(1)) size /= 1024;
  return fmt::format("{}{}", size, units.front() == 'M' ? "" : units.substr(0, 1));
}

std::string text_as_read(const Option& option, std::string_view text, Release release) {
  if (option.name == "exclusive") return text.empty() ? "exclusive" : lower_case(text);
  if (option.name == "requeue") return std::string(text.empty() ? "requeue" : text);
  if (reads_as_flag(option, release))
    return option.name == "verbose" || option.name == "quiet" ? "1" : "set";
  if (const auto time = option.type == ValueType::time ? parse_time(text) : std::nullopt)
    return to_text(*time);
  if (const auto size = option.type == ValueType::memory ? parse_memory(text) : std::nullopt)
    return size_as_read(size->count);
  if (const auto range = option.name == "nodes" ? parse_node_range(text) : std::nullopt) {
    return range->least == range->most ? std::to_string(range->least)
                                       : fmt::format("{}-{}", range->least, range->most);
  }
  if (option.name != "gres" || is_keyword(text, {"none"})) return std::string(text);
  List elements;
  for (const std::string_view each : split(text, ','))
    elements.push_back(fmt::format("{}{}", gres_element_prefix(release), each));
  return join(elements, ",");
}

}  // namespace

std::optional<std::string> option_as_read(Command command, Release release, std::string_view name,
                                          std::optional<std::string_view> text) {
  const Option* option = find_option(name);
  if (option == nullptr) return std::nullopt;
  if (exists_in(*option, command, release))
    return text ? text_as_read(*option, *text, release) : text_when_not_given(*option, release);
  const bool is_of_another =
      !has_word("error input jobid output", name) &&
      std::ranges::any_of(std::array{Command::sbatch, Command::salloc, Command::srun},
                          [&](Command other) { return exists_in(*option, other, release); });
  return is_of_another ? std::optional("invalid-context") : std::nullopt;
}

FilterJob cli_filter_job_for(const Submission& submission, const std::string& folder, Count user_id,
                             bool is_step) {
  FilterJob job{.user_id = static_cast<double>(user_id),
                .fields = {{"type", std::string(to_text(submission.command))}},
                .environment = {{"PWD", folder}}};
  for (const GivenOption& given : submission.components.front().options)
    job.fields[given.name] = given.text.value_or("");
  if (by_release::cli_filter_shows_uid(submission.release))
    job.fields.emplace("uid", std::to_string(user_id));
  if (is_step) job.fields["jobid"] = job.environment["SLURM_JOB_ID"] = "1";
  if (submission.command != Command::salloc ||
      by_release::interactive_jobs_send_argv(submission.release)) {
    for (const std::string& word : program_words(submission, folder))
      job.argv.emplace(std::to_string(job.argv.size() + 1), word);
  }
  return job;
}

}  // namespace spolicy
