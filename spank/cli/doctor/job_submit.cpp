// Checks that slurmctld is set up to run the policy. job_submit.lua is only read as text, because a
// site's own Lua could do anything if it were run.
#include <fmt/core.h>

#include "parser/values/text.hpp"
#include "spank/cli/doctor/doctor.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/job_desc/controller_visibility.hpp"

namespace spolicy {
namespace {

namespace fs = std::filesystem;

struct ShimSettings {
  fs::path module;
  fs::path policy = "site-policy.toml";
};

// A site's own job_submit.lua can load the shim from another file, and then change its settings.
void read_shim_settings(const fs::path& file, bool follow_includes, ShimSettings& shim) {
  const std::string text = file_text(file).value_or("");
  for (const auto line : split(text, '\n')) {
    if (trim(line).starts_with("--")) continue;
    const auto open = line.find_first_of("\"'");
    if (open == std::string_view::npos) continue;
    const auto quoted = line.substr(open + 1, line.find(line[open], open + 1) - open - 1);
    std::string before(line.substr(0, open));
    std::erase_if(before, [](char letter) { return letter == ' ' || letter == '\t'; });
    if (quoted.ends_with("site_policy_controller.so")) shim.module = quoted;
    if (before == "policy=" || before == "site_policy.policy=") shim.policy = quoted;
    if (follow_includes && quoted.ends_with(".lua")) {
      read_shim_settings(file.parent_path() / quoted, false, shim);
    }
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

}  // namespace

void check_job_submit(const Installation& installation, DoctorReport& report) {
  const fs::path script = installation.slurm_conf.parent_path() / "job_submit.lua";
  ShimSettings shim;
  read_shim_settings(script, true, shim);
  if (shim.module.empty()) {
    report.ok("controller", "no job_submit.lua on this host runs the policy in slurmctld");
    return;
  }
  if (!runs_job_submit_lua(installation.setting("jobsubmitplugins"))) {
    report.error("controller", fmt::format("slurmctld never runs {}", script.string()),
                 "Set JobSubmitPlugins=lua in slurm.conf, and restart slurmctld.");
    return;
  }
  if (!is_present(shim.module)) {
    report.error("controller", fmt::format("there is no {}", shim.module.string()),
                 fmt::format("Install it on the controller's host, or mend the path in {}.",
                             script.string()));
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
