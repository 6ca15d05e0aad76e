// Turns the controller's gate on and off, in job_submit.lua and slurm.conf.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "parser/values/text.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/cli/common/shim.hpp"
#include "spank/cli/enable/plan.hpp"

namespace spolicy {
namespace {

namespace fs = std::filesystem;

// A running slurmctld keeps its script if the file goes, but loads one that replaces it. This must
// not mention the shim's table, by which the plugin tells that the gate is on.
constexpr std::string_view accepts_every_job =
    "-- Written by `spolicy disable --controller`. It accepts every job.\n"
    "function slurm_job_submit() return slurm.SUCCESS end\n"
    "function slurm_job_modify() return slurm.SUCCESS end\n";

fs::path disabled_copy(const fs::path& script) { return script.string() + ".disabled"; }

// Returns `shim` with this value for its `policy`.
std::string with_policy(std::string shim, const fs::path& policy) {
  const std::string path = policy;
  if (std::ranges::any_of(path, [](unsigned char letter) {
        return letter == '"' || letter == '\\' || std::iscntrl(letter) != 0;
      })) {
    throw CannotRun(fmt::format(
        "job_submit.lua cannot name \"{}\", which has a quote, a backslash or a control character",
        path));
  }
  constexpr std::string_view key = " policy = \"";
  const std::size_t start = shim.find(key);
  const std::size_t end = start == std::string::npos ? start : shim.find('"', start + key.size());
  if (end == std::string::npos)
    throw CannotRun("the shim has been edited, so set its policy by hand");
  return shim.replace(start + key.size(), end - start - key.size(), path);
}

// Adds lua to JobSubmitPlugins, as the last so that it sees the others' changes, or takes it out.
// Returns false if the setting is not on a line of its own in slurm.conf itself.
bool plan_job_submit_plugins(const Installation& installation, bool with_lua, Plan& plan) {
  const std::string old = installation.setting("jobsubmitplugins");
  if (runs_job_submit_lua(old) == with_lua) return true;
  List names;
  for (const auto name : split(old, ',')) {
    if (!runs_job_submit_lua(name)) names.emplace_back(name);
  }
  if (with_lua) names.emplace_back("lua");
  const std::string setting = "JobSubmitPlugins=" + join(names, ",");

  const auto lines = plan.lines(installation.slurm_conf);
  for (std::size_t number = lines.size(); number > 0; --number) {
    const std::string_view line = lines[number - 1];
    const std::size_t comment = std::min(line.find('#'), line.size());
    const std::size_t equals = line.find('=');
    if (equals > comment || !equal_ignoring_case(trim(line.substr(0, equals)), "JobSubmitPlugins"))
      continue;
    if (trim(line.substr(equals + 1, comment - equals - 1)) != old) return false;
    const std::string text =
        std::string(trim(fmt::format("{} {}", names.empty() ? "" : setting, line.substr(comment))));
    plan.replace_line(installation.slurm_conf, number,
                      text.empty() ? std::nullopt : std::optional(text));
    return true;
  }
  if (old.empty()) plan.append_line(installation.slurm_conf, setting);
  return old.empty();
}

bool check_is_controller(const Installation& installation, Plan& plan) {
  if (!installation.is_configless()) return true;
  plan.checks.error(
      "controller",
      fmt::format("{} is only a copy of the controller's file", installation.slurm_conf.string()),
      "Run this on the controller's host.");
  return false;
}

void plan_shim(const Installation& installation, const std::optional<fs::path>& policy,
               Plan& plan) {
  const fs::path script = installation.job_submit_script();
  const fs::path kept = disabled_copy(script);
  const bool is_free = !fs::is_symlink(script) && !is_present(script);
  const std::string present = is_free ? "" : required_text(script);
  const bool is_new = is_free || present == accepts_every_job;
  const bool restores = is_new && is_only_the_shim(file_text(kept).value_or(""));
  const fs::path source = !is_new ? script : restores ? kept : own_data_file("job_submit.lua");
  ShimSettings shim = shim_settings(source);
  if (!is_new && shim.module.empty()) {
    plan.checks.error(
        "controller", fmt::format("{} is the site's own, and is left alone", script.string()),
        R"(Hold it against the policy with "spolicy compare", and then move it away. To keep it, have it call the shim; see spank-site-policy(8).)");
    return;
  }
  std::string text = required_text(source);
  if (!is_present(shim.module)) {
    plan.checks.error("controller", "there is no " + shim.module.string(),
                      fmt::format("Install it, or mend the path in {}.", source.string()));
  }
  // A new shim reads what the plugin reads.
  const fs::path reads = script.parent_path() / shim.policy;
  const fs::path wanted = policy.value_or(is_new && !restores ? installation.policy() : reads);
  if (wanted != reads && !is_only_the_shim(text)) {
    throw CannotRun(
        fmt::format("{} is the site's own, so set its policy by hand", script.string()));
  }
  if (wanted != reads) text = with_policy(std::move(text), wanted);
  plan_policy(installation, wanted, wanted != script.parent_path() / "site-policy.toml", plan);
  if (text != present) plan.change_file({script, text, "the shim, which runs " + wanted.string()});
  if (restores) plan.change_file({kept, std::nullopt, "it is job_submit.lua again"});
}

}  // namespace

void plan_gate_on(const Installation& installation, const std::optional<fs::path>& policy,
                  Plan& plan) {
  if (!check_is_controller(installation, plan)) return;
  if (!installation.slurm_plugin("job_submit_lua.so")) {
    plan.checks.error("controller",
                      "this Slurm has no job_submit_lua.so, so slurmctld would not start",
                      "Build Slurm again, with Lua's headers installed.");
  }
  plan_shim(installation, policy, plan);
  const std::size_t changes = plan.changes().size();
  if (!plan_job_submit_plugins(installation, true, plan)) {
    plan.checks.error("controller",
                      fmt::format("JobSubmitPlugins is not on a line of its own in {}",
                                  installation.slurm_conf.string()),
                      "Add lua to it where it is set, and run this again.");
  }
  if (plan.changes().size() > changes) {
    plan.notes.emplace_back("Copy slurm.conf to the other hosts, and restart slurmctld.");
  }
}

void plan_gate_off(const Installation& installation, Plan& plan) {
  const fs::path script = installation.job_submit_script();
  if (!check_is_controller(installation, plan) || shim_settings(script).module.empty()) return;
  const std::string text = required_text(script);
  if (!is_only_the_shim(text)) {
    plan.checks.error("controller",
                      fmt::format("{} is the site's own, and is left alone", script.string()),
                      "Take its calls of site_policy out.");
    return;
  }
  const fs::path kept = disabled_copy(script);
  if (is_present(kept) && file_text(kept) != text) {
    plan.checks.error("controller", fmt::format("{} is in the way", kept.string()),
                      "Move it away.");
    return;
  }
  plan.change_file({kept, text, "the shim, with its settings"});
  plan.change_file({script, std::string(accepts_every_job), "a script that accepts every job"});
  const std::size_t changes = plan.changes().size();
  if (!plan_job_submit_plugins(installation, false, plan)) {
    plan.notes.emplace_back(
        "Take lua out of JobSubmitPlugins, so that the plugin leaves no rule to the gate.");
  } else if (plan.changes().size() > changes) {
    plan.notes.emplace_back("Copy slurm.conf to the other hosts. slurmctld needs no restart.");
  }
}

}  // namespace spolicy
