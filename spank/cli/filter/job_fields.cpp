#include "spank/cli/filter/job_fields.hpp"

#include <fmt/core.h>
#include <slurm/slurm.h>

#include <algorithm>
#include <ctime>

#include "parser/model/release_differences.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"
#include "spank/job_desc/encode.hpp"
#include "spank/job_desc/field_table.hpp"

namespace spolicy {
namespace {

std::string path_from(const std::string& folder, std::string_view path) {
  return path.starts_with('/') ? std::string(path) : fmt::format("{}/{}", folder, path);
}

void add_sent_fields(const SentJob& sent, LuaFields& fields) {
  for (const auto& [name, field] : sent.fields) {
    if (const auto* text = std::get_if<std::string>(&field.value))
      fields[std::string(name)] = *text;
    const auto* number = std::get_if<std::uint64_t>(&field.value);
    if (number == nullptr) continue;
    const char* of_memory = (*number & MEM_PER_CPU) != 0 ? "min_mem_per_cpu" : "min_mem_per_node";
    fields[name == other_fields().pn_min_memory.name ? of_memory : std::string(name)] =
        static_cast<double>(*number & ~MEM_PER_CPU);
  }
}

std::uint64_t flags_for(const Component& component) {
  const auto if_given = [&](const char* option, std::uint64_t flag) {
    return component.find(option) != nullptr ? flag : 0;
  };
  const auto if_says = [&](const char* option, const char* word, std::uint64_t flag) {
    return has_part(lower_case(component.text(option).value_or("")), word) ? flag : 0;
  };
  const std::uint64_t defaults =
      USE_DEFAULT_ACCT | USE_DEFAULT_PART | USE_DEFAULT_QOS | USE_DEFAULT_WCKEY;
  const std::uint64_t chosen =
      if_given("account", USE_DEFAULT_ACCT) | if_given("partition", USE_DEFAULT_PART) |
      if_given("qos", USE_DEFAULT_QOS) | if_given("wckey", USE_DEFAULT_WCKEY);
  return (defaults & ~chosen) | if_given("spread-job", SPREAD_JOB) |
         if_given("use-min-nodes", USE_MIN_NODES) |
         if_says("gres-flags", "enforce-binding", GRES_ENFORCE_BIND) |
         if_says("gres-flags", "disable-binding", GRES_DISABLE_BIND) |
         if_says("kill-on-invalid-dep", "yes", KILL_INV_DEP) |
         if_says("kill-on-invalid-dep", "no", NO_KILL_INV_DEP);
}

void add_other_options(const Component& component, Release release, LuaFields& fields) {
  for (const OptionField& row : all_option_fields()) {
    const auto text = row.fidelity == Fidelity::unread ? component.text(row.option) : std::nullopt;
    if (!text || !row.in_lua(release)) continue;
    fields[row.field.name] = row.encoding == Encoding::text
                                 ? LuaField(std::string(*text))
                                 : static_cast<double>(parse_integer(*text).value_or(0));
  }
  if (const auto text = component.text("gpu-freq"))
    fields["tres_freq"] = fmt::format("gpu:{}", *text);
  if (const auto text = component.text("gpu-bind"))
    fields["tres_bind"] =
        fmt::format("{}gpu:{}", by_release::gres_prefix_has_slash(release) ? "gres/" : "", *text);
  if (const GivenOption* wait = component.find("immediate");
      wait != nullptr && wait->text.value_or("1") == "1")
    fields["immediate"] = 1.0;
  const auto seconds_in = [](std::string_view text) {
    return static_cast<double>(parse_time(text).value_or(Minutes::of(0)).count * 60);
  };
  if (const auto text = component.text("delay-boot")) fields["delay_boot"] = seconds_in(*text);
  if (Cursor switches{component.text("switches").value_or("")}; !switches.done()) {
    fields["req_switch"] = static_cast<double>(parse_integer(switches.take_field("@")).value_or(0));
    if (!switches.done()) fields["wait4switch"] = seconds_in(switches.rest);
  }
}

void add_program(const Submission& submission, const std::string& folder, FilterJob& job) {
  const Command command = submission.command;
  List words = program_words(submission, folder);
  if (command != Command::sbatch && !by_release::interactive_jobs_send_argv(submission.release))
    words.resize(std::min<std::size_t>(words.size(), command == Command::srun ? 1 : 0));
  for (const std::string& word : words) job.argv.emplace(std::to_string(job.argv.size()), word);
  job.fields["argc"] = static_cast<double>(words.size());
}

}  // namespace

std::time_t begin_time_for(const std::string& text) {
  constexpr std::time_t hour = 3600;
  for (const char* format : {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d"}) {
    std::tm date{.tm_isdst = -1};
    const char* end = strptime(text.c_str(), format, &date);
    if (end != nullptr && *end == '\0') return std::mktime(&date);
  }
  return std::time(nullptr) + (is_keyword(text, {"now"}) ? 0 : hour);
}

List program_words(const Submission& submission, const std::string& folder) {
  const auto start = submission.first_operand.value_or(submission.argv.size());
  List words(submission.argv.begin() + static_cast<std::ptrdiff_t>(start), submission.argv.end());
  if (submission.command == Command::sbatch && !words.empty() && !words.front().starts_with('.'))
    words.front() = path_from(folder, words.front());
  return words;
}

FilterJob filter_job_for(const Submission& submission, const Component& component,
                         const std::string& folder) {
  const bool is_batch = submission.command == Command::sbatch;
  const auto chdir = submission.command != Command::salloc ? component.text("chdir") : std::nullopt;
  const std::string program =
      submission.first_operand ? submission.argv.at(*submission.first_operand) : "";
  const Sender sender{.command = submission.command,
                      .release = submission.release,
                      .folder = chdir ? path_from(folder, *chdir) : folder,
                      .default_name = submission.command == Command::salloc ? "interactive"
                                      : program.empty()                     ? "wrap"
                                                        : program.substr(program.rfind('/') + 1),
                      .parse_date = begin_time_for};
  const SentJob sent = encode(component, sender);
  FilterJob job{.fields = {{"work_dir", sender.folder},
                           {"bitflags", static_cast<double>(sent.flags | flags_for(component))}}};
  add_sent_fields(sent, job.fields);
  add_other_options(component, submission.release, job.fields);
  add_program(submission, folder, job);
  job.overcommits = job.fields.erase("overcommit") > 0;
  for (const auto& [name, value] : sent.job_control)
    job.spank_environment.emplace(std::to_string(job.spank_environment.size()),
                                  fmt::format("{}={}", name, value));
  job.fields["spank_job_env_size"] = static_cast<double>(sent.job_control.size());
  if (!is_batch) {
    for (const char* field : {"std_out", "std_err"}) job.fields.erase(field);
    return job;
  }
  job.fields["std_in"] = path_from(sender.folder, component.text("input").value_or("/dev/null"));
  job.fields["script"] =
      submission.script
          ? submission.script->text
          : fmt::format("#!/bin/sh\n# This script was created by sbatch --wrap.\n\n{}\n",
                        component.text("wrap").value_or(""));
  job.environment.insert(sent.exported.begin(), sent.exported.end());
  job.environment["SLURM_SUBMIT_DIR"] = folder;
  job.environment["SLURM_UMASK"] = "0022";  // The gate knows sbatch by it.
  return job;
}

FilterJob filter_update_for(const GivenOption& change, Release release) {
  LuaFields sent;
  add_sent_fields(encode({{change}}, {.release = release, .parse_date = begin_time_for}), sent);
  FilterJob job{.fields = {{"bitflags", static_cast<double>(flags_for({{change}}))},
                           {"contiguous", double{NO_VAL16}},
                           {"mail_type", double{NO_VAL16}},
                           {"min_cpus", double{NO_VAL}}}};
  // Unlike a command, scontrol works out no other field from it.
  if (!by_release::update_of_nodes_sends_maximum(release) &&
      !has_part(change.text.value_or(""), "-"))
    sent.erase("max_nodes");
  for (const std::string& name : lua_fields_for(change.name)) {
    if (sent.contains(name)) job.fields[name] = sent[name];
  }
  return job;
}

std::vector<std::string> lua_fields_for(std::string_view option) {
  if (option == "nodes") return {"min_nodes", "max_nodes"};
  if (option == "chdir") return {"work_dir"};
  if (option == "input") return {"std_in"};
  const auto rows = all_option_fields();
  const auto row =
      std::ranges::find(rows, option == "gpus-per-node" ? "gres" : option, &OptionField::option);
  if (row == rows.end() || option == "overcommit") return {};
  return {row->field.name};
}

}  // namespace spolicy
