// What submissions and updates have in common.
#include "spank/job_desc/decode.hpp"

#include <slurm/slurm.h>

#include <climits>
#include <cstring>

#include "parser/options/option_queries.hpp"
#include "parser/values/numbers.hpp"
#include "spank/cluster/request/request.hpp"
#include "spank/job_desc/field_values.hpp"

namespace spolicy {

// sbatch sends the script with the first component only, and a standard input with each. Lua would
// copy the whole script.
bool has_batch_script(const SlurmRecord& job_desc) {
  const JobMessage* message = job_desc.message();
  if (message != nullptr ? message->script != nullptr : job_desc.text("script").has_value())
    return true;
  return count_in(job_desc, other_fields().het_job_offset) > 0 &&
         job_desc.text(other_fields().std_in);
}

// Lua would copy every word.
std::string program_of(const SlurmRecord& job_desc) {
  const JobMessage* message = job_desc.message();
  if (message == nullptr) return job_desc.text_at("argv", 0).value_or("");
  const char* first = message->argc > 0 ? message->argv[0] : nullptr;
  return first != nullptr ? std::string(first, strnlen(first, PATH_MAX)) : "";
}

std::optional<Count> implied_gpus(const Submission& submission) {
  const Component& component = submission.components.front();
  if (component.find("ntasks-per-gpu") == nullptr) return std::nullopt;
  const Amounts asked = amounts_of(component, submission.release);
  if (!asked.gpus.empty()) return std::nullopt;
  return gpus({asked, submission.command, submission.release, RangeEnd::most});
}

void add_site_options(const SlurmRecord& job, const ControllerVisibility& visibility,
                      Component& component) {
  const auto& options = visibility.policy().options;
  if (options.empty()) return;
  const auto variables = job.texts_in("spank_job_env");
  for (std::size_t index = 0; index < options.size(); ++index) {
    const std::string start = site_variable(options[index].name) + "=";
    for (const std::string& variable : variables) {
      if (!variable.starts_with(start)) continue;
      auto text =
          options[index].value_name ? std::optional(variable.substr(start.size())) : std::nullopt;
      component.set(decoded_option(visibility.site_options()[index], std::move(text)));
    }
  }
}

void drop_site_defaults(const ControllerVisibility& visibility, Component& component,
                        UncertainFields& uncertain) {
  const auto& options = visibility.policy().options;
  for (std::size_t index = 0; index < options.size(); ++index) {
    const std::string& name = visibility.site_options()[index];
    const auto& fallback = options[index].default_value;
    if (!fallback || component.text(name) != *fallback) continue;
    component.erase(name);
    uncertain.typed.emplace_back(name);
  }
}

void add_task_for_each_node(Component& component) {
  const auto tasks = positive_option(component, "ntasks");
  const auto nodes = tasks ? parse_node_range(component.text("nodes").value_or("")) : std::nullopt;
  if (nodes && tasks < nodes->least) {
    component.set(decoded_option("ntasks", std::to_string(nodes->least)));
  }
}

bool may_be_default_name(std::string_view name, std::string_view script_path) {
  return name == "sbatch" || name == "wrap" || name == "external" ||
         name == script_path.substr(script_path.rfind('/') + 1);
}

}  // namespace spolicy
