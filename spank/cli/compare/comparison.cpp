#include "spank/cli/compare/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/model/release_differences.hpp"
#include "parser/values/cursor.hpp"
#include "spank/cli/filter/job_fields.hpp"
#include "spank/cli/sacct/submit_line.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/policy/decide.hpp"

namespace spolicy {
namespace {

// "job_submit.lua:12: attempt to ...", without the folder. Lua may have cut that short.
std::string without_folder(const std::string& error) {
  const std::size_t slash = error.substr(0, error.find(':')).rfind('/');
  return error.substr(slash == std::string::npos ? 0 : slash + 1);
}

std::string verdict_of(const Finding* refusal) {
  return refusal != nullptr ? fmt::format("refuses it: {} [{}]", refusal->message, refusal->rule)
                            : "accepts it";
}

Difference filter_failure(const std::string& error, const Finding* refusal) {
  const std::string shown = without_folder(error);
  const std::size_t end = has_part(shown, ".lua:") ? shown.find(": ") : std::string::npos;
  const char* then = !has_part(shown, ".lua:") ? ""
                     : by_release::lua_error_refuses_job(built_for)
                         ? "; slurmctld then refuses the job"
                         : "; slurmctld then accepts the job";
  return {Difference::Kind::filter_fails,
          end != std::string::npos ? "the filter fails at " + shown.substr(0, end)
                                   : "the filter fails: " + shown,
          fmt::format("fails: {}{}", shown, then), verdict_of(refusal)};
}

Difference one_refuses(const FilterResult& filtered, const Finding* refusal) {
  if (refusal != nullptr) {
    return {Difference::Kind::policy_refuses, "only the policy refuses it, by " + refusal->rule,
            "accepts it", verdict_of(refusal)};
  }
  return {Difference::Kind::filter_refuses,
          "only the filter refuses it" + (filtered.place.empty() ? "" : ", at " + filtered.place),
          filtered.message.empty() ? fmt::format("refuses it with the code {}", filtered.code)
                                   : "refuses it: " + filtered.message,
          verdict_of(refusal)};
}

// The commands refuse these after they have parsed the line, so no filter ever sees one.
bool cannot_count_gpus(const Component& typed) {
  const auto has_any = [&typed](std::string_view options) {
    return std::ranges::any_of(split(options, ' '),
                               [&](auto name) { return typed.find(name) != nullptr; });
  };
  return (has_any("gpus-per-socket") && !has_any("sockets-per-node extra-node-info")) ||
         (has_any("gpus-per-task") && !has_any("ntasks gpus nodes nodelist ntasks-per-node"));
}

}  // namespace

std::optional<ComparedJob> Comparer::compare(const GeneratedJob& job) {
  const ParseResult parsed = read_without_script({.command = job.command,
                                                  .release = built_for,
                                                  .argv = words_of(job),
                                                  .extra_options = extra_options});
  const auto* submission = std::get_if<Submission>(&parsed);
  if (submission == nullptr || submission->components.size() != 1) return std::nullopt;
  const Component& typed = submission->components.front();
  if (cannot_count_gpus(typed)) return std::nullopt;
  site.select(job);
  const auto partitions = split(typed.text("partition").value_or(""), ',');
  site.name_partitions({partitions.begin(), partitions.end()});

  FilterJob sent = filter_job_for(*submission, typed, job.folder);
  site.complete(sent);
  FilterResult filtered = filter.submit(sent);
  const Decision decision =
      decide(policy, *submission, site.answers(),
             {.cache = &cache,
              .runs = [](const Rule& rule) { return rule.lints.empty() || has_requirements(rule); },
              .quick_messages = true,
              .mode = Mode::enforce});
  const auto found = std::ranges::find(decision.findings, Level::reject, &Finding::level);
  const Finding* refusal = found != decision.findings.end() ? &*found : nullptr;

  ComparedJob result{.stopped = std::move(filtered.stopped), .is_new = filtered.reached_new_line};
  bool is_undecided = false;
  for (std::size_t index = 0; index < decision.outcomes.size(); ++index) {
    const Outcome outcome = decision.outcomes[index];
    result.is_new = seen_outcomes.emplace(index, outcome).second || result.is_new;
    is_undecided = is_undecided || outcome == Outcome::unjudged;
  }
  if (filtered.error) {
    result.differences = {filter_failure(*filtered.error, refusal)};
    return result;
  }
  if ((filtered.code != 0) != (refusal != nullptr)) {
    result.differences = {one_refuses(filtered, refusal)};
  } else if (refusal == nullptr) {
    const FilterJob rewritten =
        filter_job_for(*submission, decision.components.front(), job.folder);
    result.differences = changed_fields({sent, filtered, rewritten, decision, site});
  }
  result.is_open = is_undecided && refusal == nullptr && !result.differences.empty();
  if (result.is_open) result.differences.clear();
  return result;
}

}  // namespace spolicy
