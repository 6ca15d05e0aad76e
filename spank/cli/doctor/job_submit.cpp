// Checks that slurmctld is set up to run the policy.
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <system_error>

#include "spank/cli/common/shim.hpp"
#include "spank/cli/doctor/doctor.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/job_desc/controller_visibility.hpp"

namespace spolicy {
namespace {

namespace fs = std::filesystem;

// A host that only submits jobs need not have the controller's job_submit.lua.
void check_gate_is_not_needed(const Installation& installation, DoctorReport& report) {
  const Policy policy = load_policy(installation.policy());
  const auto rule = std::ranges::find_if(policy.rules, &Rule::must_hold);
  const GateState gate =
      gate_state(installation.setting("jobsubmitplugins"), installation.slurm_conf.string());
  if (rule != policy.rules.end() && gate == GateState::off) {
    report.error(
        "controller",
        fmt::format("\"{}\" must hold, and the controller's gate is off, so a job that is sent "
                    "without the plugin gets round it",
                    rule->name),
        R"(Run "spolicy enable --controller" on the controller's host, and restart slurmctld.)");
  } else {
    report.ok("controller", "no job_submit.lua on this host runs the policy in slurmctld");
  }
}

void check_controller_rules(const fs::path& path, DoctorReport& report) {
  const Policy policy = load_policy(path);
  const std::string advice = fmt::format("Run \"spolicy check --controller {}\".", path.string());
  const ControllerVisibility visibility(policy);
  std::size_t enforced = 0;
  for (const auto& rule : policy.rules) {
    if (!visibility.why_client_only(rule)) ++enforced;
    if (!visibility.waives_checks(rule)) continue;
    report.error("controller",
                 fmt::format("the controller cannot tell whom \"{}\" exempts, and waives the "
                             "checks that it guards",
                             rule.name),
                 advice);
  }
  report.ok("controller", fmt::format("slurmctld is set to run {} of the {} rules", enforced,
                                      policy.rules.size()));
}

// slurmctld never unloads the module. Where the file has been replaced, the kernel lists the old
// one as deleted. Only root may be able to read that list.
bool runs_replaced_module(const Installation& installation, const fs::path& module) {
  const std::string pid_file = installation.setting("slurmctldpidfile");
  int pid = 0;
  std::ifstream(pid_file.empty() ? "/var/run/slurmctld.pid" : pid_file) >> pid;
  std::error_code ignored;
  const std::string replaced =
      fmt::format(" {} (deleted)", fs::canonical(module, ignored).string());
  std::ifstream mappings(fmt::format("/proc/{}/maps", pid));
  for (std::string line; std::getline(mappings, line);) {
    if (line.ends_with(replaced)) return true;
  }
  return false;
}

}  // namespace

void check_job_submit(const Installation& installation, DoctorReport& report) {
  const fs::path script = installation.job_submit_script();
  const ShimSettings shim = shim_settings(script);
  if (shim.module.empty()) {
    check_gate_is_not_needed(installation, report);
    return;
  }
  if (!runs_job_submit_lua(installation.setting("jobsubmitplugins"))) {
    report.error(
        "controller", fmt::format("slurmctld never runs {}", script.string()),
        R"(Set JobSubmitPlugins=lua with "spolicy enable --controller", and restart slurmctld.)");
    return;
  }
  if (!is_present(shim.module)) {
    report.error("controller", fmt::format("there is no {}", shim.module.string()),
                 fmt::format("Install it on the controller's host, or mend the path in {}.",
                             script.string()));
  } else if (runs_replaced_module(installation, shim.module)) {
    report.warning(
        "controller",
        fmt::format("slurmctld still runs an older {} than the installed one",
                    shim.module.string()),
        "Restart slurmctld. Until then, it may take the policy's newer keys for errors.");
  }
  const fs::path policy = script.parent_path() / shim.policy;
  if (policy != installation.policy()) {
    if (installation.our_line() != nullptr) {
      report.warning("controller",
                     fmt::format("the controller reads {}, and the plugin reads {}",
                                 policy.string(), installation.policy().string()),
                     fmt::format("Unless you mean that, set policy in {}.", script.string()));
    }
    check_installed_policy(policy, installation, report);
  }
  check_controller_rules(policy, report);
}

}  // namespace spolicy
