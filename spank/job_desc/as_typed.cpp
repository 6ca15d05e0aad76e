#include "spank/job_desc/as_typed.hpp"

#include <slurm/slurm.h>

#include <cstring>

#include "parser/values/arithmetic.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/request/amounts.hpp"
#include "spank/cluster/request/gres_request.hpp"
#include "spank/job_desc/decode.hpp"
#include "spank/job_desc/field_values.hpp"

namespace spolicy {
namespace {

bool is_wrapped_command(const SlurmRecord& job_desc) {
  constexpr std::string_view start = "#!/bin/sh\n# This script was created by sbatch --wrap.";
  const char* script = job_desc.message() != nullptr ? job_desc.message()->script : nullptr;
  return script != nullptr && std::strncmp(script, start.data(), start.size()) == 0;
}

// scrontab names a job after the first word of its command, which is the script's last line.
std::string name_by_scrontab(const SlurmRecord& job_desc) {
  const std::string script = job_desc.text("script").value_or("");
  const auto lines = split(script, '\n');
  return lines.empty() ? "" : std::string(lines.back().substr(0, lines.back().find(' ')));
}

// What the job would be called without --job-name. Its name is dropped if it is that.
void find_default_name(const SlurmRecord& job_desc, TypedJob& job) {
  Component& component = job.submission.components.front();
  const std::string program = program_of(job_desc);
  const std::string name(component.text("job-name").value_or(""));
  const std::string of_scrontab = job_desc.is_true("cron_job") ? name_by_scrontab(job_desc) : "";
  const bool is_default = may_be_default_name(name, program) || name == "interactive" ||
                          name == "no-shell" || name == of_scrontab;
  if (is_default) component.erase("job-name");
  std::string& by_default = job.sender.default_name;
  if (is_default) {
    by_default = name;
  } else if (!of_scrontab.empty()) {
    by_default = of_scrontab;
  } else if (job.submission.command == Command::salloc) {
    by_default = "interactive";
  } else if (!program.empty()) {
    by_default = program.substr(program.rfind('/') + 1);
  } else {
    by_default = is_wrapped_command(job_desc) ? "wrap" : "sbatch";
  }
  if (!job.sender.default_name.empty()) job.submission.default_name = job.sender.default_name;
}

// Its three numbers arrive as those of three other options, with their product as the tasks.
bool shows_extra_node_info(const Component& component) {
  const auto count = [&](const char* option) { return positive_option(component, option); };
  const Count cores = saturating_product(count("sockets-per-node").value_or(0),
                                         count("cores-per-socket").value_or(1));
  return count("ntasks") == saturating_product(cores, count("threads-per-core").value_or(1));
}

void drop_derived_options(const SlurmRecord& job_desc, TypedJob& job) {
  Component& component = job.submission.components.front();
  SentJob with = encode(component, job.sender);
  // The tasks come twice, since they may follow only once a later option has gone.
  for (const std::string_view option :
       {"mincpus", "ntasks", "nodes", "ntasks-per-node", "cpus-per-task", "ntasks"}) {
    if (component.find(option) == nullptr) continue;
    Component fewer = component;
    fewer.erase(option);
    SentJob without = encode(fewer, job.sender);
    const auto stays = [&](Field field) { return with.value_of(field) == without.value_of(field); };
    if (!stays(find_option_field(option)->field) || !stays(other_fields().max_nodes)) continue;
    const bool is_flagged_as_typed = option == "ntasks" && has_job_flag(job_desc, JOB_NTASKS_SET) &&
                                     (without.flags & JOB_NTASKS_SET) == 0;
    if (is_flagged_as_typed) continue;
    component = std::move(fewer);
    with = std::move(without);
    if (option == "ntasks") job.submission.tasks_counted = false;
    // A default for --mincpus never lowers the CPUs of a task.
    if (option != "mincpus") job.derived.push_back(option);
  }
}

}  // namespace

void choose_gpu_option(Component& component, Release release, const Environment& environment,
                       const ControllerVisibility& visibility) {
  constexpr std::string_view start = "gpu:";
  const bool is_from_sbatch = environment.get("SLURM_UMASK").has_value();
  const auto exported = split(environment.get("SLURM_GPUS_PER_NODE").value_or(""), ',');
  const bool is_rewritten = visibility.edits("gpus-per-node") && !visibility.edits("gres");
  List per_node;
  List others;
  for (const Resource& each : parse_gres(component.text("gres").value_or(""), release)) {
    const std::string gpus =
        each.text.starts_with(start) ? each.text.substr(start.size()) : gpus_text(each);
    const bool is_next_exported =
        per_node.size() < exported.size() && exported[per_node.size()] == gpus;
    if (each.name == "gpu" && (is_from_sbatch ? is_next_exported : is_rewritten)) {
      per_node.push_back(gpus);
    } else {
      others.push_back(each.text);
    }
  }
  if (per_node.empty()) return;
  component.set(decoded_option("gpus-per-node", join(per_node, ",")));
  component.erase("gres");
  if (!others.empty()) component.set(decoded_option("gres", join(others, ",")));
}

TypedJob as_typed(Submission decoded, const SlurmRecord& job_desc,
                  const ControllerVisibility& visibility, const Environment& environment,
                  decltype(Sender::parse_date) parse_date) {
  const Sender sender{.command = decoded.command,
                      .release = decoded.release,
                      .folder = job_desc.text(other_fields().work_dir).value_or(""),
                      .parse_date = parse_date};
  TypedJob job{std::move(decoded), sender};
  job.sender.has_extra_node_info = shows_extra_node_info(job.submission.components.front());
  for (const auto option : options_beyond_commands) job.submission.components.front().erase(option);
  find_default_name(job_desc, job);
  choose_gpu_option(job.submission.components.front(), sender.release, environment, visibility);
  drop_derived_options(job_desc, job);
  return job;
}

}  // namespace spolicy
