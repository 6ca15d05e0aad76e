// Undoes what sbatch, salloc and srun do to the options before they send them.
#include <slurm/slurm.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "parser/model/release_differences.hpp"
#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/numbers.hpp"
#include "spank/cluster/request/amounts.hpp"
#include "spank/cluster/request/gres_request.hpp"
#include "spank/job_desc/api_cpus.hpp"
#include "spank/job_desc/decode.hpp"
#include "spank/job_desc/field_values.hpp"

namespace spolicy {
namespace {

bool has_any(const Component& component, std::initializer_list<std::string_view> options) {
  return std::ranges::any_of(options, [&](auto name) { return component.find(name) != nullptr; });
}

Component options_sent(const SlurmRecord& job, const ControllerVisibility& visibility,
                       Release release) {
  constexpr std::size_t usual_options = 12;
  Component component;
  component.options.reserve(usual_options);
  for (const OptionField* row : visibility.fields()) {
    FieldValue value = read_field(job, row->field, row->encoding, release);
    if (value.state != FieldValue::State::given) continue;
    component.options.push_back(decoded_option(row->option, std::move(value.text)));
  }
  return component;
}

// A client of the REST API gives --site-* options in the job's environment.
void add_site_options_of_environment(const SlurmRecord& job, const ControllerVisibility& visibility,
                                     Component& component) {
  const auto& options = visibility.policy().options;
  for (std::size_t index = 0; index < options.size(); ++index) {
    const std::string& name = visibility.site_options()[index];
    if (component.find(name) != nullptr) continue;
    const std::string variable = "SLURM_" + site_variable(options[index].name);
    auto text = job.text_in("environment", variable.c_str());
    if (!text) continue;
    component.set(decoded_option(name, options[index].value_name ? text : std::nullopt));
  }
}

// The fewest nodes that a command sends by itself for the job's other options.
std::optional<Count> implied_nodes(const Component& component) {
  const std::string_view nodelist = component.text("nodelist").value_or("");
  if (!nodelist.empty()) return names_only_hosts(nodelist) ? count_hosts(nodelist) : std::nullopt;
  const auto tasks = positive_option(component, "ntasks");
  const auto tasks_per_node = positive_option(component, "ntasks-per-node");
  if (!tasks || !tasks_per_node) return std::nullopt;
  return largest_share(*tasks, *tasks_per_node);
}

// A typed --nodes would have set max_nodes too.
void drop_implied_nodes(const SlurmRecord& job, Component& component) {
  const auto nodes = positive_option(component, "nodes");
  if (!nodes || job_count_in(job, other_fields().max_nodes) > 0) return;
  if (nodes == implied_nodes(component)) {
    component.erase("nodes");
  } else {
    component.set(decoded_option(no_max_nodes_option, std::nullopt));
  }
}

// A client of the API may send fewer nodes than it lists, or list a host twice.
void raise_nodes_to_hosts(const SlurmRecord& job, Release release, Component& component) {
  const auto nodelist = component.text("nodelist");
  if (!nodelist || job_count_in(job, other_fields().max_nodes) > 0) return;
  const auto nodes = positive_option(component, "nodes");
  if (nodes && by_release::chooses_among_listed_hosts(release)) return;
  // Slurm 24.11 skips a name that is no node's, however malformed.
  const auto different =
      by_release::counts_repeated_hosts(release) ? std::nullopt : count_hosts(*nodelist);
  const Count hosts = different ? *different : count_hosts_with_repeats(*nodelist);
  // The nodes of "feature{ib}" or a switch stay unknown.
  if (hosts > nodes.value_or(0) && (names_only_hosts(*nodelist) || !has_part(*nodelist, "{")))
    component.set(decoded_option("nodes", std::to_string(std::min<Count>(hosts, INT32_MAX))));
}

// sbatch --external submits a batch job without a script. Older releases use its flag otherwise.
bool is_external(const SlurmRecord& job, Release release) {
  constexpr double external_job = 1U << 24U;
  return by_release::has_external_jobs(release) && has_job_flag(job, external_job);
}

// With GPUs, --ntasks-per-gpu gives the tasks whatever was sent.
void drop_implied_tasks(const SlurmRecord& job, Release release, Component& component) {
  if (has_any(component, {"ntasks-per-gpu"}) && !gres_requests(component, "gpu", release).empty() &&
      !has_job_flag(job, JOB_NTASKS_SET)) {
    component.erase("ntasks");
  }
}

// Notes the options that the command may have worked out from others, so that they were not typed.
void note_derived_sizes(const Component& component, bool batch, Release release,
                        UncertainFields& uncertain) {
  const auto note = [&](std::string_view option, bool may_be_derived) {
    if (may_be_derived && component.find(option) != nullptr) uncertain.options.push_back(option);
  };
  const bool per_task = has_any(component, {"gpus-per-task", "tres-per-task"});
  const bool topology =
      has_any(component, {"sockets-per-node", "cores-per-socket", "threads-per-core"});
  const auto range = parse_node_range(component.text("nodes").value_or(""));
  const bool clamped = range && positive_option(component, "ntasks") == range->most;
  // --ntasks-per-gpu replaces the task count that the nodes were cut down to.
  note("nodes", clamped || has_any(component, {"gpus", "nodelist", "ntasks-per-gpu"}));
  note("ntasks", per_task || topology ||
                     has_any(component, {"ntasks-per-node", "ntasks-per-gpu", "nodelist"}));
  note("ntasks-per-node", per_task && has_any(component, {"gres"}));
  note("ntasks-per-socket", per_task && has_any(component, {"gpus-per-socket"}));
  note("cpus-per-task", per_task && has_any(component, {"cpus-per-gpu"}));
  note("mincpus", component.text("mincpus") == component.text("cpus-per-task"));
  // --hint, -B and --ntasks-per-tres give these. The facts without dashes follow those options too.
  for (const auto* option :
       {"sockets-per-node", "cores-per-socket", "threads-per-core", "ntasks-per-gpu"}) {
    if (component.find(option) != nullptr) uncertain.typed.emplace_back(option);
  }
  note("ntasks-per-core", true);
  // Before 24.05, srun drops a --ntasks-per-node that does not fit.
  if (by_release::srun_drops_tasks_per_node(release) && !batch && has_any(component, {"ntasks"}) &&
      has_any(component, {"nodes", "nodelist"}) && !has_any(component, {"ntasks-per-node"})) {
    uncertain.options.emplace_back("ntasks-per-node");
  }
  note("licenses",
       by_release::resources_are_sent_as_licenses(release));  // It may have been --resources.
  if (!by_release::has_tres_per_task(release)) return;
  note("gpus-per-task", true);
  if (has_any(component, {"cpus-per-task"})) uncertain.typed.emplace_back("cpus-per-task");
}

void note_other_uncertainties(const SlurmRecord& job, const Component& component, bool batch,
                              UncertainFields& uncertain) {
  // A job from scrontab arrives with an offset of 0.
  const bool heterogeneous =
      count_in(job, other_fields().het_job_offset).has_value() && !job.is_true("cron_job");
  if (heterogeneous) uncertain.ambiguities.push_back(Ambiguity::heterogeneous_job);
  if (const auto name = component.text("job-name")) {
    if (!batch || heterogeneous || job.is_true("cron_job") ||
        may_be_default_name(*name, program_of(job))) {
      uncertain.options.emplace_back("job-name");
    }
  }
  if (!has_any(component, {"mail-type"})) uncertain.options.emplace_back("mail-type");
  if (has_any(component, {"begin"}) && job.is_true("cron_job")) {
    uncertain.options.emplace_back("begin");
  }
  if (!has_batch_script(job)) {
    uncertain.options.insert(uncertain.options.end(), {"output", "error"});
    uncertain.ambiguities.push_back(Ambiguity::output_of_srun);
  }
}

// The commands that may have sent an interactive job, the likeliest first. From 23.02 both send
// their program, and only srun turns --ntasks-per-node into a task count.
std::vector<Command> interactive_commands(const SlurmRecord& job, const Component& component,
                                          Release release) {
  if (count_in(job, "argc") <= 0) return {Command::salloc};
  if (!by_release::interactive_jobs_send_argv(release)) return {Command::srun};
  if (has_any(component, {"ntasks-per-node"}) && !has_any(component, {"ntasks"})) {
    return {Command::salloc};
  }
  if (job.text("name") == "interactive") return {Command::salloc, Command::srun};
  return {Command::srun, Command::salloc};
}

}  // namespace

DecodedJob decode_submission(const SlurmRecord& job_desc, const ControllerVisibility& visibility,
                             Release release) {
  DecodedJob decoded;
  UncertainFields& uncertain = decoded.uncertain;
  const bool batch = has_batch_script(job_desc) || is_external(job_desc, release);
  Component component = options_sent(job_desc, visibility, release);
  const auto commands =
      batch ? std::vector{Command::sbatch} : interactive_commands(job_desc, component, release);
  add_site_options(job_desc, visibility, component);
  if (batch) add_site_options_of_environment(job_desc, visibility, component);
  drop_site_defaults(visibility, component, uncertain);
  raise_nodes_to_hosts(job_desc, release, component);
  drop_implied_nodes(job_desc, component);
  add_task_for_each_node(component);
  note_derived_sizes(component, batch, release, uncertain);
  note_other_uncertainties(job_desc, component, batch, uncertain);
  add_cpus_of_api(job_desc, release, component, uncertain);
  drop_implied_tasks(job_desc, release, component);

  for (const Command command : commands) {
    // salloc sends the directory that it was started in, whatever --chdir says.
    if (command == Command::salloc) uncertain.ambiguities.push_back(Ambiguity::chdir_in_salloc);
    Submission submission{.command = command, .release = release, .tasks_counted = true};
    submission.components.push_back(component);
    decoded.candidates.push_back({std::move(submission)});
  }
  return decoded;
}

}  // namespace spolicy
