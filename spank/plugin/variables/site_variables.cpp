#include "spank/plugin/variables/site_variables.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "parser/values/text.hpp"

namespace spolicy {
namespace {

constexpr std::string_view option_prefix = "_SLURM_SPANK_OPTION_site_policy_";

// sbatch and salloc export the job control variables as SLURM_SPANK_*. Under --export-file, those
// are the only ones of ours that reach the job.
std::map<std::string, std::string> site_values_in(char** environment) {
  auto values = variables_with_prefix("SLURM_SITE_", environment);
  values.merge(variables_with_prefix("SLURM_SPANK_SITE_", environment));
  return values;
}

void register_ignored_option(spank_t spank, std::string name) {
  if (name.size() > SPANK_OPTION_MAXLEN) return;
  std::string usage;
  spank_option row{.name = name.data(), .usage = usage.data()};
  spank_option_register(spank, &row);
}

}  // namespace

std::map<std::string, std::string> variables_with_prefix(std::string_view prefix,
                                                         char** environment) {
  std::map<std::string, std::string> found;
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    std::string_view entry = *environment;
    if (!entry.starts_with(prefix)) continue;
    entry.remove_prefix(prefix.size());
    const std::size_t equals = entry.find('=');
    if (equals != std::string_view::npos) {
      found.emplace(entry.substr(0, equals), entry.substr(equals + 1));
    }
  }
  return found;
}

char** job_environment(spank_t spank) {
  char** environment = nullptr;
  return spank_get_item(spank, S_JOB_ENV, &environment) == ESPANK_SUCCESS ? environment : nullptr;
}

std::string option_variable(std::string_view option) {
  std::string name = std::string(option_prefix).append(option);
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

void unset_inherited_options() {
  const std::string prefix = "SLURM_SPANK_" + std::string(option_prefix);
  for (const auto& [rest, value] : variables_with_prefix(prefix, environ)) {
    unsetenv((prefix + rest).c_str());
  }
}

void unexport_option(spank_t spank, std::string_view option) {
  const std::string name = option_variable(option);
  unsetenv(name.c_str());
  spank_job_control_unsetenv(spank, name.c_str());
}

void unset_inherited_values() {
  for (const auto& [name, value] : site_values_in(environ)) {
    for (const char* prefix : {"SITE_", "SLURM_SITE_", "SLURM_SPANK_SITE_"}) {
      unsetenv((prefix + name).c_str());
    }
  }
}

void export_to_job(std::span<const SiteOption> options, std::span<const Component> components) {
  for (const SiteOption& option : options) {
    for (const Component& component : components) {
      const auto value = site_option_value(option, component);
      if (!value) continue;
      const std::string name = site_variable(option.name);
      setenv(name.c_str(), value->c_str(), 1);
      setenv(("SLURM_" + name).c_str(), value->c_str(), 1);
      break;
    }
  }
}

void export_to_job_control(spank_t spank, std::span<const SiteOption> options,
                           const Component& component) {
  for (const SiteOption& option : options) {
    const std::string name = site_variable(option.name);
    if (const auto value = site_option_value(option, component)) {
      spank_job_control_setenv(spank, name.c_str(), value->c_str(), 1);
    } else {
      // sbatch and salloc would keep the value from the previous component.
      spank_job_control_unsetenv(spank, name.c_str());
    }
  }
}

void copy_inherited_values_to_job_control(spank_t spank) {
  for (const auto& [name, value] : site_values_in(environ)) {
    spank_job_control_setenv(spank, ("SITE_" + name).c_str(), value.c_str(), 1);
  }
}

void register_forwarded_options(spank_t spank) noexcept try {
  register_ignored_option(spank, "site-check");
  for (const auto& [variable, value] : site_values_in(job_environment(spank))) {
    std::string name = "site-" + lower_case(variable);
    std::replace(name.begin(), name.end(), '_', '-');
    if (name != "site-check") register_ignored_option(spank, name);
  }
} catch (const std::exception& error) {
  slurm_error("site_policy: %s", error.what());
}

void restore_site_variables(spank_t spank) noexcept try {
  for (const auto& [name, value] : site_values_in(job_environment(spank))) {
    spank_setenv(spank, ("SITE_" + name).c_str(), value.c_str(), 1);
  }
} catch (const std::exception& error) {
  slurm_error("site_policy: %s", error.what());
}

}  // namespace spolicy
