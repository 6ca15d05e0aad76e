#include "spank/cli/why/submitted.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>
#include <utility>

#include "parser/options/option_queries.hpp"
#include "parser/read.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/cli/sacct/submit_line.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/policy/decide.hpp"

namespace spolicy {

struct SubmittedJobs::Comparison {
  const Submitted& submitted;
  std::size_t component;
  UncertainFields uncertain;
  SentJob sent;
  SentJob recorded;

  // Slurm fills in a count of 1, and a task for each node, where none is given.
  [[nodiscard]] bool agrees_on(Field field) const {
    const auto value_in = [field](const SentJob& job) {
      const SentValue value = job.value_of(field);
      const bool is_usual =
          value == SentValue(std::uint64_t{1}) || (field.name == std::string_view("num_tasks") &&
                                                   value == job.value_of(other_fields().min_nodes));
      return is_usual && field.name != std::string_view("max_nodes") ? SentValue() : value;
    };
    return value_in(sent) == value_in(recorded);
  }

  // Nothing if the record does not show the option.
  [[nodiscard]] std::optional<bool> agrees_on_option(std::string_view option) const {
    if (option == "max-nodes") return agrees_on(other_fields().max_nodes);
    const OptionField* row = find_option_field(option == "gpus-per-node" ? "gres" : option);
    if (row == nullptr || std::ranges::count(uncertain.options, option) > 0) return std::nullopt;
    return agrees_on(row->encoding == Encoding::mebibytes ? other_fields().pn_min_memory
                                                          : row->field);
  }
};

SentJob fields_of(const Component& component, const JobInfo& job) {
  return encode(component, {.command = job.batch_flag != 0 ? Command::sbatch : Command::salloc,
                            .release = built_for,
                            .folder = std::string(text_of(job.work_dir)),
                            .parse_date = [](const std::string&) { return std::time_t{1}; }});
}

void SubmittedJobs::prefetch(const Jobs& jobs) {
  std::set<std::uint32_t> numbers;
  for (const JobInfo* job : jobs) {
    if (has_database_ && numbers.size() < most_ && listed_submit_line(*job) == nullptr)
      numbers.insert(number_of_whole_job(*job));
  }
  if (!numbers.empty())
    coming_ = std::async(load_submit_lines, inquiry_.records.libslurm(), std::move(numbers));
}

std::optional<std::string> SubmittedJobs::submit_line_of(const JobInfo& job,
                                                         std::uint32_t number) try {
  if (const char* line = listed_submit_line(job)) return line;
  if (!has_database_) return std::nullopt;
  if (coming_.valid()) lines_.merge(coming_.get());
  if (!lines_.contains(number))
    lines_.merge(load_submit_lines(inquiry_.records.libslurm(), {number}));
  const auto& [submitted, line] = lines_.at(number);
  return submitted >= job.submit_time - 1 ? std::optional(line) : std::nullopt;
} catch (const LookUpFailed&) {
  has_database_ = false;
  print_message("note", "slurmdbd does not answer, so the jobs' submit lines are not known");
  return std::nullopt;
}

std::optional<SubmittedJobs::Submitted> SubmittedJobs::look_up(const JobInfo& job,
                                                               std::uint32_t number) {
  void* libslurm = inquiry_.records.libslurm();
  SacctJob past{.name = std::string(text_of(job.name)),
                .comment = std::string(text_of(job.comment))};
  past.submit_line = submit_line_of(job, number);
  const auto extra_options = plugins_options(inquiry_.policy);
  const auto line = read_submit_line(past, extra_options);
  const bool has_line = line && !line->submission.argv.empty();
  if (!has_line && job.batch_flag == 0) return std::nullopt;
  bool is_whole = has_line && (!line->unclear_option || line->has_all_options);
  const auto read_script = [&](const ScriptRequest&) -> ScriptText {
    // slurmctld logs a security violation if anybody else asks for it.
    const bool may_read = getuid() == 0 || getuid() == job.user_id;
    auto script = may_read ? load_batch_script(libslurm, number) : std::nullopt;
    is_whole = is_whole && script;
    return std::move(script).value_or("#!/bin/sh\n");
  };
  ParseResult parsed =
      read_submission({.command = has_line ? line->submission.command : Command::sbatch,
                       .release = built_for,
                       .argv = has_line ? line->submission.argv : List{"sbatch"},
                       .extra_options = extra_options},
                      read_script);
  auto* typed = std::get_if<Submission>(&parsed);
  if (typed == nullptr) return std::nullopt;
  Site site = inquiry_.site_of(job);
  Decision decision =
      decide(inquiry_.policy, *typed, site, {.cache = &inquiry_.cache, .only_rewrites = true});
  return Submitted{std::move(*typed), std::move(decision), is_whole};
}

std::optional<SubmittedJobs::Comparison> SubmittedJobs::compare(const JobInfo& job) {
  const std::uint32_t number = number_of_whole_job(job);
  if (!jobs_.contains(number)) {
    if (jobs_.size() >= most_) return std::nullopt;
    jobs_.emplace(number, look_up(job, number));
  }
  const auto& submitted = jobs_.at(number);
  const std::size_t index = job.het_job_id != 0 ? job.het_job_offset : 0;
  if (!submitted || index >= submitted->typed.components.size()) return std::nullopt;
  Comparison both{*submitted, index};
  const Submission recorded =
      inquiry_.queue.listed(job).submission(inquiry_.visibility, built_for, both.uncertain);
  both.sent = fields_of(submitted->decision.components[index], job);
  both.recorded = fields_of(recorded.components.front(), job);
  return both;
}

bool SubmittedJobs::still_has(const JobInfo& job, const std::vector<std::string_view>& options) {
  const auto both = compare(job);
  return both && std::ranges::all_of(options, [&](std::string_view option) {
           return both->agrees_on_option(option).value_or(true);
         });
}

std::vector<SiteChange> SubmittedJobs::changes_by_site(const JobInfo& job) {
  const auto both = inquiry_.policy.rewrites.empty() ? std::nullopt : compare(job);
  std::vector<SiteChange> changes;
  if (!both || !both->submitted.is_whole) return changes;
  const auto& [submission, decision, is_whole] = both->submitted;
  for (const Rewrite& rewrite : decision.rewrites) {
    if (rewrite.component != both->component || !rewrite.applied) continue;
    const GivenOption* typed = submission.components[rewrite.component].find(rewrite.option);
    const GivenOption* result = decision.components[rewrite.component].find(rewrite.option);
    const bool stays =
        typed != nullptr && result != nullptr ? same_value(*typed, *result) : typed == result;
    if (stays || both->agrees_on_option(rewrite.option) != true) continue;
    changes.push_back({rewrite, typed != nullptr ? std::optional(*typed) : std::nullopt});
  }
  return changes;
}

List SubmittedJobs::site_options(const JobInfo& job) {
  const auto both = inquiry_.policy.options.empty() ? std::nullopt : compare(job);
  List variables;
  if (!both) return variables;
  for (const auto& [name, value] : both->sent.job_control)
    variables.push_back(std::string(name).append("=").append(value));
  return variables;
}

}  // namespace spolicy
