// Reads job_submit.lua as text: running a site's own Lua outside slurmctld could do anything.
#include <fmt/core.h>

#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/cli/doctor.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/job_desc/client_only.hpp"

namespace spolicy {
namespace {

namespace fs = std::filesystem;

struct Shim {
  fs::path module;
  fs::path policy = "site-policy.toml";
};

// A site's own job_submit.lua can load the shim from another file, and then change its settings.
void read_shim(const fs::path& file, bool follow, Shim& shim) {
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
    if (follow && quoted.ends_with(".lua")) read_shim(file.parent_path() / quoted, false, shim);
  }
}

bool runs_lua(const Installation& installation) {
  const std::string plugins = installation.setting("jobsubmitplugins");
  return std::ranges::any_of(split(plugins, ','), [](std::string_view name) {
    return name == "lua" || name == "job_submit/lua";
  });
}

void examine_enforcement(const fs::path& path, Diagnosis& diagnosis) {
  const Policy policy = load_policy(path);
  const std::string advice = fmt::format("Run \"spolicy check --controller {}\".", path.string());
  std::size_t enforced = 0;
  for (const auto& rule : policy.rules) {
    if (!why_client_only(policy, rule)) ++enforced;
    if (!waives_controller_checks(policy, rule)) continue;
    diagnosis.fail("controller",
                   fmt::format("the controller cannot tell whom \"{}\" exempts, and waives the "
                               "checks that it guards",
                               rule.name),
                   advice);
  }
  diagnosis.ok("controller", fmt::format("slurmctld is set to run {} of the {} rules", enforced,
                                         policy.rules.size()));
}

}  // namespace

void examine_controller(const Installation& installation, Diagnosis& diagnosis) {
  const fs::path script = installation.slurm_conf.parent_path() / "job_submit.lua";
  Shim shim;
  read_shim(script, true, shim);
  if (shim.module.empty()) {
    diagnosis.ok("controller", "no job_submit.lua on this host runs the policy in slurmctld");
    return;
  }
  if (!runs_lua(installation)) {
    diagnosis.fail("controller", fmt::format("slurmctld never runs {}", script.string()),
                   "Set JobSubmitPlugins=lua in slurm.conf, and restart slurmctld.");
    return;
  }
  if (!is_present(shim.module)) {
    diagnosis.fail("controller", fmt::format("there is no {}", shim.module.string()),
                   fmt::format("Install it on the controller's host, or mend the path in {}.",
                               script.string()));
  }
  const fs::path policy = script.parent_path() / shim.policy;
  if (policy != installation.policy()) {
    if (installation.our_line() != nullptr) {
      diagnosis.warn("controller",
                     fmt::format("the controller reads {}, and the plugin reads {}",
                                 policy.string(), installation.policy().string()),
                     fmt::format("Unless you mean that, set policy in {}.", script.string()));
    }
    examine_policy(policy, installation, diagnosis);
  }
  examine_enforcement(policy, diagnosis);
}

}  // namespace spolicy
