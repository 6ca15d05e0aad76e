#include "spank/host/slurm/controller_checks.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/slurm/private_symbols.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/job_desc/controller_visibility.hpp"

namespace spolicy {

bool runs_job_submit_lua(std::string_view job_submit_plugins) {
  return std::ranges::any_of(split(job_submit_plugins, ','), [](std::string_view name) {
    return name == "lua" || name == "job_submit/lua";
  });
}

GateState gate_state(std::string_view job_submit_plugins, std::string_view slurm_conf) {
  if (!runs_job_submit_lua(job_submit_plugins)) return GateState::off;
  if (slurm_conf.empty()) return GateState::perhaps_on;
  const std::string folder(slurm_conf.substr(0, slurm_conf.rfind('/') + 1));
  const FileText script = read_regular_file(folder + "job_submit.lua");
  const auto* text = std::get_if<std::string>(&script);
  if (text == nullptr) return GateState::perhaps_on;
  // The shim defines this table, and a site's own script calls the shim through it.
  return text->find("site_policy") != std::string::npos ? GateState::on : GateState::off;
}

GateState gate_state_in_command() {
  return gate_state(text_of(loaded_slurm_conf(RTLD_DEFAULT).job_submit_plugins),
                    text_of(std::getenv("SLURM_CONF")));
}

std::function<bool(const Rule&)> rules_of_controller(const Policy& policy,
                                                     std::function<GateState()> find_state) {
  return [&policy, find_state = std::move(find_state),
          visibility = std::optional<ControllerVisibility>()](const Rule& rule) mutable {
    // The controller shows no warning for a job that the plugin has seen.
    if (rule.kind != Rule::Kind::check || rule.level == Level::warn || rule.level == Level::note)
      return false;
    if (find_state && std::exchange(find_state, nullptr)() != GateState::off) {
      visibility.emplace(policy);
    }
    return visibility && visibility->runs(rule);
  };
}

}  // namespace spolicy
