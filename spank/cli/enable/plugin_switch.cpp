// Turns the plugin's line in plugstack.conf on and off.
#include <fmt/core.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "parser/values/cursor.hpp"
#include "parser/values/text.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/cli/common/shim.hpp"
#include "spank/cli/doctor/temporary_conf.hpp"
#include "spank/cli/enable/plan.hpp"

namespace spolicy {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view plugin_name = "site_policy.so";
// Lists each slurm.conf outside the usual places where the plugin was turned on.
constexpr std::string_view slurm_conf_list = "enabled";

// plugstack.conf has no quoting.
std::string stack_word(const fs::path& path) {
  if (path.string().find_first_of(" \t\r\n#") == std::string::npos) return path;
  throw CannotRun(
      fmt::format("plugstack.conf cannot name \"{}\", which has a space or a #", path.string()));
}

bool is_read_by_slurm(const Installation& installation, const fs::path& file) {
  return std::ranges::any_of(installation.stack.files, [&file](const fs::path& each) {
    return fs::weakly_canonical(each) == fs::weakly_canonical(file);
  });
}

DoctorReport try_loading(const Installation& installation, const StackLine& line) {
  const TemporaryConf conf(installation, line.plugin, "");
  Installation trial = installation;
  trial.slurm_conf = conf.slurm_conf();
  trial.stack.lines = {line};
  trial.stack.lines.front().required = true;
  DoctorReport report;
  check_plugin_loads(trial, report);
  return report;
}

// The line that is on, or else the one that `disable` or the package left, or else a new one.
StackLine line_to_enable(const Installation& installation, const fs::path& drop_in) {
  if (const StackLine* line = installation.our_line()) return *line;
  const PluginStack unread = read_plugin_stack(drop_in);
  for (const auto* lines :
       {&installation.stack.commented_lines, &unread.lines, &unread.commented_lines}) {
    // The package's drop-in may be there as well as the line that the site has used.
    const StackLine* found = nullptr;
    for (const StackLine& line : *lines) {
      if (line.is_ours() && (found == nullptr || line.file != drop_in)) found = &line;
    }
    if (found != nullptr) return *found;
  }
  return {.place = drop_in, .file = drop_in, .required = true, .arguments = {"on_error=allow"}};
}

std::string line_text(const StackLine& line, std::string_view before) {
  std::string text =
      fmt::format("{} {}", line.required ? "required" : "optional", stack_word(line.plugin));
  for (const std::string& argument : line.arguments) text += " " + argument;
  const std::size_t comment = before.find('#', before.find_first_not_of("# \t"));
  return comment == std::string::npos ? text : fmt::format("{} {}", text, before.substr(comment));
}

// Whether an `include` would match the drop-in, once that exists.
bool includes_its_folder(const Installation& installation, const fs::path& drop_in) {
  return std::ranges::any_of(installation.stack.includes, [&drop_in](const fs::path& pattern) {
    return fs::weakly_canonical(pattern.parent_path()) ==
               fs::weakly_canonical(drop_in.parent_path()) &&
           fnmatch(pattern.filename().c_str(), drop_in.filename().c_str(), 0) == 0;
  });
}

void plan_include(const Installation& installation, const fs::path& drop_in, Plan& plan) {
  if (is_read_by_slurm(installation, drop_in) || includes_its_folder(installation, drop_in)) return;
  if (installation.is_configless()) {
    plan.checks.error(
        "plugstack",
        fmt::format("{} comes from the controller, and does not include {}",
                    installation.plugstack_conf.string(), drop_in.string()),
        R"(Run "spolicy enable" and "scontrol reconfigure" on the controller first.)");
    return;
  }
  // Another file in that folder is off today, and must stay off.
  std::error_code absent;
  const bool is_alone =
      std::ranges::all_of(fs::directory_iterator(drop_in.parent_path(), absent),
                          [&drop_in](const fs::path& file) { return file == drop_in; });
  plan.append_line(installation.plugstack_conf,
                   "include " + stack_word(is_alone ? drop_in.parent_path() / "*.conf" : drop_in));
  if (has_part(lower_case(installation.setting("slurmctldparameters")), "enable_configless"))
    plan.notes.emplace_back(
        R"(Run "scontrol reconfigure", to hand plugstack.conf to the configless hosts.)");
}

// Only root can remove the package, so another user's own cluster is left out.
void plan_record(const Installation& installation, Plan& plan) {
  const fs::path list = own_state_file(slurm_conf_list);
  std::vector<fs::path> known = usual_slurm_confs();
  for (const std::string& line : plan.lines(list)) known.emplace_back(line);
  if (geteuid() == 0 && std::ranges::find(known, installation.slurm_conf) == known.end())
    plan.append_line(list, installation.slurm_conf);
}

void comment_out(const StackLine& line, Plan& plan) {
  plan.replace_line(line.file, line.number, "#" + plan.lines(line.file).at(line.number - 1));
}

// A bare name is this build only if PluginDir leads to it, but then it would stop the cluster too.
bool names_this_build(const StackLine& line) {
  std::error_code absent;
  return line.plugin == plugin_name ||
         fs::equivalent(line.plugin, own_library(plugin_name), absent);
}

}  // namespace

void plan_plugin_on(const Installation& installation, const std::optional<fs::path>& policy,
                    Plan& plan) {
  const fs::path folder = installation.is_configless() ? fs::path(policy_folder(""))
                                                       : installation.slurm_conf.parent_path();
  const fs::path drop_in = folder / "plugstack.conf.d/zz-site-policy.conf";
  const bool is_on = installation.our_line() != nullptr;
  StackLine line = line_to_enable(installation, drop_in);
  const StackLine before = line;
  // After an upgrade of Slurm, the line may name the build for the release before.
  if (!is_on || try_loading(installation, line).count(DoctorLevel::error) > 0) {
    line.plugin = stack_word(own_library(plugin_name));
    plan.checks = try_loading(installation, line);
    check_permissions(line.plugin, installation, plan.checks);
  }
  if (policy) {
    std::erase_if(line.arguments,
                  [](const std::string& each) { return each.starts_with("policy="); });
    line.arguments.insert(line.arguments.begin(), "policy=" + stack_word(*policy));
  }
  check_plugin_arguments(line, plan.checks);
  const auto named = line.argument("policy");
  plan_policy(installation, named ? fs::path(*named) : installation.policy(), named.has_value(),
              plan);
  if (line.plugin == own_library(plugin_name)) plan_record(installation, plan);
  if (line.number == 0) {
    plan.append_line(line.file, line_text(line, ""));
  } else if (!is_on || line.plugin != before.plugin || named != before.argument("policy")) {
    plan.replace_line(line.file, line.number,
                      line_text(line, plan.lines(line.file).at(line.number - 1)));
  }
  if (line.file == drop_in) plan_include(installation, drop_in, plan);
}

void plan_plugin_off(const Installation& installation, Plan& plan) {
  std::set<std::string> done;
  for (const StackLine& line : installation.stack.lines) {
    if (!line.is_ours() || !done.insert(line.place).second) continue;
    comment_out(line, plan);
    if (installation.is_configless() && line.file == installation.plugstack_conf) {
      plan.notes.emplace_back(
          R"(That file comes from the controller, so run "spolicy disable" there too.)");
    }
  }
  if (!done.empty() && !load_policy(installation.policy()).options.empty()) {
    plan.notes.emplace_back(
        R"(Slurm refuses the --site-* options without the plugin. To keep them, set mode = "off" instead.)");
  }
  if (installation.gate() == GateState::on) {
    plan.notes.emplace_back(
        R"(The controller's gate is still on; "spolicy disable --controller" turns it off.)");
  }
}

void plan_removal(Plan& plan) {
  const fs::path list = own_state_file(slurm_conf_list);
  std::vector<fs::path> slurm_confs = usual_slurm_confs();
  slurm_confs.push_back(find_installation().slurm_conf);
  for (const std::string& line : plan.lines(list)) slurm_confs.emplace_back(line);
  std::set<fs::path> seen;
  for (const fs::path& slurm_conf : slurm_confs) {
    const Installation installation = read_installation(slurm_conf);
    // A configless host has the drop-in, and no slurm.conf beside it.
    std::vector<fs::path> files = installation.stack.files;
    for (const fs::path& file : installation.files_near_stack()) files.push_back(file);
    for (const fs::path& file : files) {
      if (!is_present(file) || !seen.insert(fs::canonical(file)).second) continue;
      for (const StackLine& line : read_plugin_stack(file).lines) {
        if (line.file == file && names_this_build(line)) comment_out(line, plan);
      }
    }
    const fs::path script = installation.job_submit_script();
    if (shim_settings(script).module == own_library("site_policy_controller.so") &&
        seen.insert(script).second) {
      plan.notes.push_back(
          fmt::format("{} still calls the site policy. Take that out before you restart slurmctld.",
                      script.string()));
    }
  }
  if (is_present(list))
    plan.change_file({list, std::nullopt, "the list of places where it was on"});
}

}  // namespace spolicy
