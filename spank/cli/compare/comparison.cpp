#include "spank/cli/compare/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/model/release_differences.hpp"
#include "parser/options/option_table.hpp"
#include "parser/values/cursor.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/compare/gate_alone.hpp"
#include "spank/cli/filter/cli_options.hpp"
#include "spank/cli/filter/job_fields.hpp"
#include "spank/cli/sacct/submit_line.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/policy/decide.hpp"
#include "spank/policy/facts/fact_names.hpp"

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

const Finding* refusal_in(const Decision& decision) {
  const auto found = std::ranges::find(decision.findings, Level::reject, &Finding::level);
  return found != decision.findings.end() ? &*found : nullptr;
}

Difference filter_failure(const std::string& error, const Finding* refusal, bool is_cli_filter) {
  const std::string shown = without_folder(error);
  const std::size_t end = has_part(shown, ".lua:") ? shown.find(": ") : std::string::npos;
  const char* then = !has_part(shown, ".lua:") ? ""
                     : is_cli_filter           ? "; the command then goes on"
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

// Of the ways to ask for memory, Slurm keeps the one that was typed, whatever a cli_filter sets.
bool yields_to_typed_memory(const std::string& option, const Component& typed) {
  constexpr std::string_view sizes = "mem mem-per-cpu mem-per-gpu";
  return has_word(sizes, option) && std::ranges::any_of(typed.options, [&](const auto& given) {
           return given.name != option && has_word(sizes, given.name);
         });
}

}  // namespace

Comparer::Comparer(const Policy& policy, PolicyCache& cache, UserAndCluster& site,
                   FilterProcess& filter, bool has_plugin)
    : policy_(policy),
      cache_(cache),
      site_(site),
      filter_(filter),
      has_plugin_(has_plugin),
      visibility_(policy),
      extra_options_(has_plugin ? plugins_options(policy) : std::vector<ExtraOption>()) {}

std::optional<ComparedJob> Comparer::compare(const GeneratedJob& job) {
  if (job.update && job.command != Command::sbatch) return std::nullopt;
  const ParseResult parsed = read_without_script({.command = job.command,
                                                  .release = built_for,
                                                  .argv = words_of(job),
                                                  .extra_options = extra_options_});
  const auto* submission = std::get_if<Submission>(&parsed);
  if (submission == nullptr || submission->components.size() != 1) return std::nullopt;
  const Component& typed = submission->components.front();
  if (cannot_count_gpus(typed)) return std::nullopt;
  site_.select(job);
  const auto partitions = split(typed.text("partition").value_or(""), ',');
  site_.name_partitions({partitions.begin(), partitions.end()});
  FilterJob sent = filter_job_for(*submission, typed, job.folder);
  site_.complete(sent);

  if (job.is_step) {
    const auto [filtered, changed] = run_cli_filter(job, *submission);
    if (filtered.code != 0) places_for_steps_.insert(filtered.place);
    for (const auto& [name, place] : changed.setters) places_for_steps_.insert(place);
    return ComparedJob{.is_new = filtered.took_new_path};
  }
  if (job.update) {
    const std::string key = job.user + "\n" + job.folder + "\n" + join(submission->argv, "\n");
    if (!last_held_ || last_held_->first != key) last_held_ = {key, submit(job, *submission, sent)};
    const auto& [filtered, by_filter, decision, by_policy] = last_held_->second;
    if (filtered.error || filtered.code != 0 || refusal_in(decision) != nullptr)
      return std::nullopt;
  }
  Results results =
      job.update ? update(*job.update, sent, last_held_->second) : submit(job, *submission, sent);
  const auto& rewritten = results.decision.components;
  Component changed = rewritten.empty() ? typed : rewritten.front();
  if (job.update) changed.set(*job.update);
  ComparedJob result = compared(std::move(results), job.update.has_value());
  result.could_run = result.differences.empty() || site_.could_run(*submission, changed) ||
                     (!job.update && site_.could_run(*submission, typed));
  return result;
}

Comparer::Results Comparer::submit(const GeneratedJob& job, const Submission& submission,
                                   const FilterJob& sent) {
  const Component& typed = submission.components.front();
  Results results{{}, {sent.fields, typed}, {}, {{}, {}}};
  if (filter_.is_cli_filter()) {
    std::tie(results.filtered, results.by_filter) = run_cli_filter(job, submission);
  } else {
    results.filtered = filter_.submit(sent);
    results.by_filter.add_changes(results.filtered);
  }
  if (has_plugin_) {
    results.decision = decide(
        policy_, submission, site_.answers(),
        {.cache = &cache_,
         .runs = [](const Rule& rule) { return rule.lints.empty() || has_requirements(rule); },
         .quick_messages = true});
    const Component& rewritten = results.decision.components.front();
    results.by_policy = {sent.fields, typed};
    if (!results.decision.rewrites.empty()) {
      FilterJob changed = filter_job_for(submission, rewritten, job.folder);
      site_.complete(changed);
      results.by_policy = {std::move(changed.fields), rewritten};
    }
  } else {
    auto [decision, fields] = judge_in_gate(sent, visibility_, cache_, site_.answers());
    results.decision = std::move(decision);
    results.by_policy = {std::move(fields), typed};
  }
  results.by_policy.add_changes(results.decision);
  return results;
}

std::pair<FilterResult, ChangedJob> Comparer::run_cli_filter(const GeneratedJob& job,
                                                             const Submission& submission) {
  FilterJob options = cli_filter_job_for(submission, job.folder, site_.user_id(), job.is_step);
  options.environment["USER"] = options.environment["LOGNAME"] = job.user;
  FilterResult filtered = filter_.submit(options);
  const Component& typed = submission.components.front();
  Component component = typed;
  std::vector<FilterAction> made = filtered.defaults;
  std::erase_if(made, [&](const auto& each) { return typed.find(each.subject) != nullptr; });
  made.insert(made.end(), filtered.fields.begin(), filtered.fields.end());
  std::erase_if(made, [&](const FilterAction& each) {
    const Option* option = find_option(each.subject);
    if (option == nullptr || !exists_in(*option, job.command, built_for) ||
        yields_to_typed_memory(each.subject, typed))
      return true;
    const bool has_text = option->type != ValueType::flag;
    component.set(
        {each.subject, has_text ? std::optional(std::get<std::string>(each.value)) : std::nullopt});
    return false;
  });
  FilterJob sent = filter_job_for(submission, component, job.folder);
  site_.complete(sent);
  ChangedJob changed(std::move(sent.fields), component);
  for (const FilterAction& each : made) changed.note_option(each.subject, each.place);
  return {std::move(filtered), std::move(changed)};
}

// Each gets the job as it has left it itself.
Comparer::Results Comparer::update(const GivenOption& change, const FilterJob& sent,
                                   const Results& submitted) {
  FilterJob request = filter_update_for(change, built_for);
  site_.complete(request);
  request.queued = as_queued(submitted.by_filter.fields, site_);
  // To set a field to what the job has already is no change.
  LuaFields updated = request.fields;
  updated.insert(request.queued.begin(), request.queued.end());
  Results results{filter_.submit(request), {updated, {}}, {}, {updated, {}}};
  results.by_filter.add_changes(results.filtered);
  request.queued = as_queued(submitted.by_policy.fields, site_);
  request.spank_environment = sent.spank_environment;
  // The gate lets an administrator make any change.
  if (request.user_id != 0)
    results.decision = judge_in_gate(request, visibility_, cache_, site_.answers()).decision;
  return results;
}

// A line may choose between a few values, or work one out from the job. Only the first kind counts.
std::string Comparer::treatment_in(const FilterResult& filtered) {
  constexpr std::size_t most_values = 16;
  std::string text = fmt::format("{} {}", filtered.path, filtered.code);
  for (const auto* actions : {&filtered.fields, &filtered.variables}) {
    for (const auto& [name, value, place] : *actions) {
      auto& values = values_set_[place + name];
      const auto index = std::ranges::find(values, value) - values.begin();
      if (index == std::ssize(values) && values.size() < most_values) values.push_back(value);
      text += fmt::format(" {}", index);
    }
  }
  return text;
}

ComparedJob Comparer::compared(Results results, bool is_update) {
  auto& [filtered, by_filter, decision, by_policy] = results;
  const Finding* refusal = refusal_in(decision);
  ComparedJob result{.stopped = std::move(filtered.stopped),
                     .is_new = filtered.took_new_path,
                     .treatment = treatment_in(filtered)};
  for (std::size_t index = 0; index < decision.outcomes.size(); ++index) {
    const Outcome outcome = decision.outcomes[index];
    const bool is_alone = std::ranges::none_of(decision.findings, [&](const Finding& each) {
      return each.level == Level::reject && each.rule != policy_.rules[index].name;
    });
    if (outcome == Outcome::fired) fired_rules_.insert(index);
    if (!seen_outcomes_.emplace(index, outcome, is_update, is_alone).second) continue;
    result.is_new = true;
    if (outcome != Outcome::passed && outcome != Outcome::fired) continue;
    for (const Fact* fact : facts_read_with_edits(policy_.rules[index])) {
      for (const auto option : options_behind(*fact)) result.topics.push_back(topic_of(option));
    }
  }
  for (const std::string& field : filtered.newly_read)
    result.topics.push_back(topic_of_field(field));
  if (filtered.error) {
    result.differences = {filter_failure(*filtered.error, refusal, filter_.is_cli_filter())};
  } else if ((filtered.code != 0) != (refusal != nullptr)) {
    result.differences = {one_refuses(filtered, refusal)};
  } else if (refusal == nullptr) {
    result.differences = changed_fields(by_filter, by_policy, site_);
    result.is_accepted = true;
  }
  // What the gate cannot judge, it lets through on the real cluster too.
  result.is_open = has_plugin_ && !is_update && !filtered.error && refusal == nullptr &&
                   !result.differences.empty() &&
                   std::ranges::count(decision.outcomes, Outcome::unjudged) > 0;
  if (result.is_open) result.differences.clear();
  for (Difference& each : result.differences) {
    if (is_update) each.cause = "in an update, " + each.cause;
  }
  return result;
}

List Comparer::unfired_rules() const {
  List names;
  for (std::size_t index = 0; index < policy_.rules.size(); ++index) {
    const Rule& rule = policy_.rules[index];
    if ((rule.lints.empty() || has_requirements(rule)) && !fired_rules_.contains(index))
      names.push_back(rule.name);
  }
  return names;
}

}  // namespace spolicy
