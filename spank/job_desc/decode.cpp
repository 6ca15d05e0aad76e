// What submissions and updates have in common.
#include "spank/job_desc/decode.hpp"

#include <fmt/core.h>

#include "spank/job_desc/field_values.hpp"

namespace spolicy {

// sbatch always names a standard input, and sends the script with the first component only.
bool has_batch_script(const SlurmRecord& job) {
  return job.text(other_fields().std_in) || job.text("script");
}

void add_site_options(const SlurmRecord& job, std::string_view prefix,
                      const ControllerVisibility& visibility, Component& component) {
  const auto& options = visibility.policy().options;
  if (options.empty()) return;
  const auto variables = job.texts_in("spank_job_env");
  for (std::size_t index = 0; index < options.size(); ++index) {
    const std::string start = fmt::format("{}{}=", prefix, site_variable(options[index].name));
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

bool may_be_default_name(std::string_view name, std::string_view script_path) {
  return name == "sbatch" || name == "wrap" || name == "external" ||
         name == script_path.substr(script_path.rfind('/') + 1);
}

}  // namespace spolicy
