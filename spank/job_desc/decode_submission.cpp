// Undoes what sbatch, salloc and srun do to the options before they send them.
#include <slurm/slurm.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "parser/values/arithmetic.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/numbers.hpp"
#include "spank/cluster/gres_request.hpp"
#include "spank/job_desc/api_cpus.hpp"
#include "spank/job_desc/decode.hpp"
#include "spank/job_desc/field_values.hpp"

namespace spolicy {
namespace {

constexpr Release first_with_tres_per_task{23, 2};

bool has_any(const Component& component, std::initializer_list<std::string_view> options) {
  return std::ranges::any_of(options, [&](auto name) { return component.find(name) != nullptr; });
}

Component options_sent(const LuaTable& job, const ControllerVisibility& visibility,
                       Release release) {
  constexpr std::size_t usual_options = 12;
  Component component;
  component.options.reserve(usual_options);
  for (const OptionField* row : visibility.fields()) add_option_sent(job, *row, release, component);
  return component;
}

// A client of the REST API gives them in the job's environment.
void add_site_options_of_environment(const LuaTable& job, const ControllerVisibility& visibility,
                                     Component& component) {
  const auto& options = visibility.policy().options;
  for (std::size_t index = 0; index < options.size(); ++index) {
    const std::string& name = visibility.site_options()[index];
    if (component.find(name) != nullptr) continue;
    const std::string variable = "SLURM_" + site_variable(options[index].name);
    auto text = LuaTable(job, "environment").text(variable.c_str());
    if (!text) continue;
    component.set(described_option(name, options[index].value_name ? text : std::nullopt));
  }
}

void drop_implied_nodes(const LuaTable& job, Component& component) {
  const auto nodes = positive_option(component, "nodes");
  if (nodes && job_count_in(job, "max_nodes") <= 0 &&
      nodes == implied_nodes(component.text("nodelist").value_or(""),
                             positive_option(component, "ntasks"),
                             positive_option(component, "ntasks-per-node"))) {
    component.erase("nodes");
  }
}

bool has_job_flag(const LuaTable& job, double flag) {
  return std::fmod(job.number("bitflags").value_or(0), 2 * flag) >= flag;
}

// With GPUs, --ntasks-per-gpu gives the tasks whatever was sent.
void drop_implied_tasks(const LuaTable& job, Component& component) {
  if (has_any(component, {"ntasks-per-gpu"}) && !demands(component, "gpu").empty() &&
      !has_job_flag(job, JOB_NTASKS_SET)) {
    component.erase("ntasks");
  }
}

// The commands have counted tasks by sockets, cores and threads wherever they are going to.
void drop_spent_topology(Component& component) {
  if (has_any(component, {"ntasks"})) return;
  component.erase("cores-per-socket");
  component.erase("threads-per-core");
  if (!has_any(component, {"gpus-per-socket"})) component.erase("sockets-per-node");
}

// sbatch counts tasks by sockets before it narrows a range of nodes to the GPUs. So with sockets,
// fixed nodes and no count, each node has one task.
void pin_uncounted_tasks(Component& component, UncertainFields& doubts) {
  const auto nodes = positive_option(component, "nodes");
  if (!nodes || !has_any(component, {"gpus"}) || !has_any(component, {"sockets-per-node"}) ||
      has_any(component, {"ntasks", "ntasks-per-node", "ntasks-per-gpu", "gpus-per-task"})) {
    return;
  }
  component.set(described_option("ntasks", std::to_string(*nodes)));
  doubts.options.emplace_back("ntasks");
}

// Options that are there and that the commands may have worked out from others.
void doubt_derived_sizes(const Component& component, bool batch, Release release,
                         UncertainFields& doubts) {
  const auto doubt = [&](std::string_view option, bool may_be_derived) {
    if (may_be_derived && component.find(option) != nullptr) doubts.options.push_back(option);
  };
  const bool per_task = has_any(component, {"gpus-per-task", "tres-per-task"});
  const bool topology =
      has_any(component, {"sockets-per-node", "cores-per-socket", "threads-per-core"});
  const auto range = parse_node_range(component.text("nodes").value_or(""));
  const bool clamped = range && positive_option(component, "ntasks") == range->most;
  // --ntasks-per-gpu replaces the task count that the nodes were cut down to.
  doubt("nodes", clamped || has_any(component, {"gpus", "nodelist", "ntasks-per-gpu"}));
  doubt("ntasks", per_task || topology ||
                      has_any(component, {"ntasks-per-node", "ntasks-per-gpu", "nodelist"}));
  doubt("ntasks-per-node", per_task && has_any(component, {"gres"}));
  doubt("ntasks-per-socket", per_task && has_any(component, {"gpus-per-socket"}));
  doubt("cpus-per-task", per_task && has_any(component, {"cpus-per-gpu"}));
  doubt("mincpus", component.text("mincpus") == component.text("cpus-per-task"));
  // --hint, -B and --ntasks-per-tres give these.
  for (const auto* option : {"sockets-per-node", "cores-per-socket", "threads-per-core",
                             "ntasks-per-core", "ntasks-per-gpu"}) {
    doubt(option, topology || has_any(component, {"ntasks-per-core", "ntasks-per-gpu"}));
  }
  // Before 24.05, srun drops a --ntasks-per-node that does not fit.
  if (release < Release{24, 5} && !batch && has_any(component, {"ntasks"}) &&
      has_any(component, {"nodes", "nodelist"}) && !has_any(component, {"ntasks-per-node"})) {
    doubts.options.emplace_back("ntasks-per-node");
  }
  if (release < first_with_tres_per_task) return;
  doubt("gpus-per-task", true);
  if (has_any(component, {"cpus-per-task"})) doubts.typed.emplace_back("cpus-per-task");
}

void doubt_the_rest(const LuaTable& job, const Component& component, bool batch,
                    UncertainFields& doubts) {
  const bool heterogeneous = count_in(job, "het_job_offset").has_value();
  if (heterogeneous) doubts.facts = {"component", "components"};
  if (const auto name = component.text("job-name")) {
    if (!batch || heterogeneous ||
        may_be_default_name(*name, LuaTable(job, "argv").text_at(0).value_or(""))) {
      doubts.options.emplace_back("job-name");
    }
  }
  if (!has_any(component, {"mail-type"})) doubts.options.emplace_back("mail-type");
  if (has_any(component, {"begin"}) && job.is_true("cron_job")) {
    doubts.options.emplace_back("begin");
  }
  if (!batch) doubts.options.insert(doubts.options.end(), {"output", "error"});
}

}  // namespace

std::optional<Count> implied_nodes(std::string_view nodelist, std::optional<Count> tasks,
                                   std::optional<Count> tasks_per_node) {
  if (!nodelist.empty()) return count_hosts(nodelist);
  if (!tasks || !tasks_per_node) return std::nullopt;
  return largest_share(*tasks, *tasks_per_node);
}

// From 23.02 both commands send their program, and only their ways with tasks tell them apart.
std::vector<Command> interactive_commands(const LuaTable& job, Release release) {
  if (count_in(job, "argc") <= 0) return {Command::salloc};
  if (release < Release{23, 2}) return {Command::srun};
  if (!job_count_in(job, "num_tasks")) {
    if (short_count_in(job, "ntasks_per_node")) return {Command::salloc};
    // salloc would have counted a task for each socket.
    const auto nodes = job_count_in(job, "min_nodes");
    if (short_count_in(job, "sockets_per_node") && nodes &&
        nodes == job_count_in(job, "max_nodes")) {
      return {Command::srun};
    }
  }
  if (job.text("name") == "interactive") return {Command::salloc, Command::srun};
  return {Command::srun, Command::salloc};
}

void add_site_options_sent(const LuaTable& job_desc, const ControllerVisibility& visibility,
                           Component& component) {
  add_site_options(job_desc, "", visibility, component);
  if (is_batch_job(job_desc)) add_site_options_of_environment(job_desc, visibility, component);
}

Description describe_submission(const LuaTable& job_desc, const ControllerVisibility& visibility,
                                Release release) {
  Description description;
  const bool batch = is_batch_job(job_desc);
  Component component = options_sent(job_desc, visibility, release);
  add_site_options_sent(job_desc, visibility, component);
  doubt_site_defaults(visibility, component, description.doubts);
  drop_implied_nodes(job_desc, component);
  doubt_derived_sizes(component, batch, release, description.doubts);
  doubt_the_rest(job_desc, component, batch, description.doubts);
  drop_spent_topology(component);
  if (batch) pin_uncounted_tasks(component, description.doubts);
  add_cpus_of_api(job_desc, release, component, description.doubts);
  drop_implied_tasks(job_desc, component);

  const auto add = [&](Command command, Component options) {
    Submission submission{.command = command, .release = release};
    submission.components.push_back(std::move(options));
    description.candidates.push_back({std::move(submission)});
  };
  if (batch) {
    add(Command::sbatch, std::move(component));
    return description;
  }
  for (const Command command : interactive_commands(job_desc, release)) {
    // salloc sends the directory that it was started in, whatever --chdir says.
    if (command == Command::salloc) description.doubts.facts.emplace_back("workdir");
    add(command, component);
  }
  return description;
}

}  // namespace spolicy
