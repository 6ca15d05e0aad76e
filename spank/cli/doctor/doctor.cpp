#include "spank/cli/doctor/doctor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "spank/cli/check/check.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/host/audit/audit.hpp"
#include "spank/host/audit/syslog.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

void check_policy_settings(const Policy& policy, DoctorReport& report) {
  if (policy.settings.mode != Mode::enforce) {
    report.warning("mode",
                   fmt::format("the policy's mode is \"{}\", so it stops no job",
                               policy.settings.mode == Mode::off ? "off" : "audit"),
                   "When you are ready, remove the mode line under [site].");
  }
  if (may_audit(policy) && !is_present(syslog_socket)) {
    report.warning(
        "syslog", fmt::format("there is no {}, so this host's audit lines are lost", syslog_socket),
        "Start rsyslog or systemd-journald.");
  }
}

std::string report_text(const DoctorReport& report) {
  std::string text;
  for (const DoctorFinding& finding : report.findings) text += to_text(finding);
  return text + fmt::format("{}, {}\n", counted(report.count(DoctorLevel::error), "error"),
                            counted(report.count(DoctorLevel::warning), "warning"));
}

}  // namespace

std::string_view to_text(DoctorLevel level) {
  constexpr std::array<std::string_view, 3> names{"ok", "warning", "error"};
  return names.at(static_cast<std::size_t>(level));
}

std::string to_text(const DoctorFinding& finding) {
  const auto& [level, check, message, hint] = finding;
  return fmt::format("{}: {} [{}]\n", to_text(level), printable(message), check) +
         (hint.empty() ? "" : fmt::format("  hint: {}\n", printable(hint)));
}

Json findings_json(const std::vector<DoctorFinding>& findings) {
  auto list = Json::array();
  for (const auto& [level, check, message, hint] : findings)
    list.push_back(
        {{"level", to_text(level)}, {"check", check}, {"message", message}, {"hint", hint}});
  return list;
}

// Several checks may look at the same file, and each problem is reported once.
void DoctorReport::add(DoctorFinding finding) {
  if (finding.level == DoctorLevel::ok ||
      std::ranges::count(findings, finding.message, &DoctorFinding::message) == 0)
    findings.push_back(std::move(finding));
}

std::size_t DoctorReport::count(DoctorLevel level) const {
  return static_cast<std::size_t>(std::ranges::count(findings, level, &DoctorFinding::level));
}

void check_installed_policy(const std::filesystem::path& path, const Installation& installation,
                            DoctorReport& report) {
  if (!is_present(path)) {
    report.error("policy", "there is no policy at " + path.string(),
                 "Put one there with \"spolicy install FILE\".");
    return;
  }
  const Policy policy = load_policy(path, WithTests::yes);
  const CheckResult result = check_policy(policy, path);
  const std::string advice = fmt::format("Run \"spolicy check {}\".", path.string());
  const std::string summary = fmt::format("{}: {}", path.string(), check_summary(result));
  for (const auto& error : result.errors) report.error("policy", to_text(error), advice);
  if (result.failed_tests > 0) report.error("policy", summary, advice);
  if (result.sound()) report.ok("policy", summary);

  check_permissions(path, installation, report);
  const auto listed = policy_paths(path);
  if (const auto* files = std::get_if<std::vector<std::string>>(&listed)) {
    for (const auto& file : *files) check_permissions(file, installation, report);
  }
  for (const auto& file : policy.referenced_files) {
    check_permissions(file->path(), installation, report);
  }
  check_policy_settings(policy, report);
}

ExitStatus run_doctor(const Arguments& arguments) {
  const Installation installation = required_installation();
  DoctorReport report;
  check_plugstack(installation, report);
  if (check_other_plugins(installation, report) && check_plugin_loads(installation, report))
    check_rewrites(installation, report);
  check_installed_policy(installation.policy(), installation, report);
  check_hidden_facts(installation, report);
  check_cluster(installation, report);
  check_job_submit(installation, report);
  const bool sound = report.count(DoctorLevel::error) == 0;
  write_output(arguments.has("json")
                   ? json_line({{"sound", sound}, {"findings", findings_json(report.findings)}})
                   : report_text(report));
  return sound ? ExitStatus::success : ExitStatus::failure;
}

}  // namespace spolicy
