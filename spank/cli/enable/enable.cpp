// `spolicy enable` and `spolicy disable`.
#include <fmt/core.h>

#include <cstdlib>

#include "spank/cli/check/destination.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/cli/common/subcommands.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/cli/enable/plan.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

std::string change_text(const FileChange& change, bool is_dry_run) {
  const char* verb = !change.text             ? (is_dry_run ? "Would remove" : "Removed")
                     : change.summary.empty() ? (is_dry_run ? "Would change" : "Changed")
                                              : (is_dry_run ? "Would write" : "Wrote");
  std::string text = printable(fmt::format("{} {}:{}{}", verb, change.path.string(),
                                           change.summary.empty() ? "" : " ", change.summary)) +
                     "\n";
  for (const std::string& line : change.removed) text += fmt::format("  - {}\n", printable(line));
  for (const std::string& line : change.added) text += fmt::format("  + {}\n", printable(line));
  return text;
}

Json changes_json(const Plan& plan) {
  auto changes = Json::array();
  for (const FileChange& change : plan.changes()) {
    changes.push_back({{"path", change.path.string()},
                       {"summary", change.summary},
                       {"removed", change.removed},
                       {"added", change.added}});
  }
  return changes;
}

// `state` is "on" or "off".
ExitStatus carry_out(const Plan& plan, const Arguments& arguments, std::string_view state) {
  const bool sound = plan.checks.count(DoctorLevel::error) == 0;
  const bool changed = sound && !plan.changes().empty();
  const bool is_dry_run = arguments.has("dry-run");
  if (changed && !is_dry_run) plan.apply();

  std::vector<DoctorFinding> findings = plan.checks.findings;
  std::erase_if(findings, [](const DoctorFinding& each) { return each.level == DoctorLevel::ok; });
  if (arguments.has("json")) {
    write_output(json_line({{"sound", sound},
                            {"changed", changed},
                            {"changes", sound ? changes_json(plan) : Json::array()},
                            {"findings", findings_json(findings)},
                            {"notes", sound ? plan.notes : List{}}}));
    return sound ? ExitStatus::success : ExitStatus::failure;
  }
  for (const DoctorFinding& finding : findings) write_output(to_text(finding));
  if (!sound) {
    write_output("Nothing was changed.\n");
    return ExitStatus::failure;
  }
  for (const FileChange& change : plan.changes()) write_output(change_text(change, is_dry_run));
  const char* subject = arguments.has("controller") ? "The controller's gate" : "The site policy";
  write_output(!changed     ? fmt::format("{} is {} already.\n", subject, state)
               : is_dry_run ? "Nothing was changed.\n"
                            : fmt::format("{} is now {}.\n", subject, state));
  for (const std::string& note : plan.notes) write_output(printable(note) + "\n");
  return ExitStatus::success;
}

}  // namespace

ExitStatus run_enable(const Arguments& arguments) {
  const Installation installation = required_installation();
  std::optional<std::filesystem::path> policy;
  if (const auto named = arguments.value("policy")) policy = absolute_without_slash(*named);
  // Under sudo, PATH lacks a Slurm that has its own prefix.
  const char* path = std::getenv("PATH");
  setenv("PATH",
         fmt::format("{}:{}", path != nullptr ? path : "/usr/bin", SLURM_PROGRAMS_FOLDER).c_str(),
         1);
  Plan plan;
  (arguments.has("controller") ? plan_gate_on : plan_plugin_on)(installation, policy, plan);
  return carry_out(plan, arguments, "on");
}

ExitStatus run_disable(const Arguments& arguments) {
  Plan plan;
  if (!arguments.has("before-removal")) {
    (arguments.has("controller") ? plan_gate_off : plan_plugin_off)(required_installation(), plan);
  } else if (arguments.has("controller")) {
    throw CannotRun("--before-removal is for the plugin. Run --controller by itself first.");
  } else {
    plan_removal(plan);
  }
  return carry_out(plan, arguments, "off");
}

}  // namespace spolicy
