#include "spank/cli/doctor.hpp"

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

// An error in a file that several checks look at is still one error.
void add_once(std::vector<Observation>& observations, Observation observation) {
  if (std::ranges::find(observations, observation.message, &Observation::message) ==
      observations.end()) {
    observations.push_back(std::move(observation));
  }
}

void examine_settings(const Policy& policy, Diagnosis& diagnosis) {
  if (policy.settings.mode != Mode::enforce) {
    diagnosis.warn("mode",
                   fmt::format("the policy's mode is \"{}\", so it stops no job",
                               policy.settings.mode == Mode::off ? "off" : "audit"),
                   "When you are ready, remove the mode line under [site].");
  }
  if (may_audit(policy) && !is_present(syslog_socket)) {
    diagnosis.warn(
        "syslog", fmt::format("there is no {}, so this host's audit lines are lost", syslog_socket),
        "Start rsyslog or systemd-journald.");
  }
}

std::string diagnosis_text(const Diagnosis& diagnosis) {
  std::string text;
  for (const auto& [health, check, message, hint] : diagnosis.observations) {
    text += fmt::format("{}: {} [{}]\n", to_text(health), printable(message), check);
    if (!hint.empty()) text += fmt::format("  hint: {}\n", printable(hint));
  }
  return text + fmt::format("{}, {}\n", counted(diagnosis.count(Health::error), "error"),
                            counted(diagnosis.count(Health::warning), "warning"));
}

std::string to_json(const Diagnosis& diagnosis) {
  auto findings = Json::array();
  for (const auto& [health, check, message, hint] : diagnosis.observations) {
    findings.push_back(
        {{"level", to_text(health)}, {"check", check}, {"message", message}, {"hint", hint}});
  }
  return json_line({{"sound", diagnosis.count(Health::error) == 0}, {"findings", findings}});
}

}  // namespace

std::string_view to_text(Health health) {
  constexpr std::array<std::string_view, 3> names{"ok", "warning", "error"};
  return names.at(static_cast<std::size_t>(health));
}

void Diagnosis::warn(std::string check, std::string message, std::string hint) {
  add_once(observations, {Health::warning, std::move(check), std::move(message), std::move(hint)});
}

void Diagnosis::fail(std::string check, std::string message, std::string hint) {
  add_once(observations, {Health::error, std::move(check), std::move(message), std::move(hint)});
}

std::size_t Diagnosis::count(Health health) const {
  return static_cast<std::size_t>(std::ranges::count(observations, health, &Observation::health));
}

void examine_policy(const std::filesystem::path& path, const Installation& installation,
                    Diagnosis& diagnosis) {
  if (!is_present(path)) {
    diagnosis.fail("policy", "there is no policy at " + path.string(),
                   "Put one there with \"spolicy install FILE\".");
    return;
  }
  const Policy policy = load_policy(path, WithTests::yes);
  const CheckResult result = check_policy(policy, path);
  const std::string advice = fmt::format("Run \"spolicy check {}\".", path.string());
  const std::string summary = fmt::format("{}: {}", path.string(), check_summary(result));
  for (const auto& error : result.errors) diagnosis.fail("policy", to_text(error), advice);
  if (result.failed_tests > 0) diagnosis.fail("policy", summary, advice);
  if (result.sound()) diagnosis.ok("policy", summary);

  examine_access(path, installation, diagnosis);
  const auto listed = policy_paths(path);
  if (const auto* files = std::get_if<std::vector<std::string>>(&listed)) {
    for (const auto& file : *files) examine_access(file, installation, diagnosis);
  }
  for (const auto& file : policy.referenced_files)
    examine_access(file->path(), installation, diagnosis);
  examine_settings(policy, diagnosis);
}

ExitStatus run_doctor(const Arguments& arguments) {
  const Installation installation = find_installation();
  if (!installation.has_slurm_conf) {
    throw CannotRun(fmt::format("cannot read {}. Set SLURM_CONF to this cluster's slurm.conf.",
                                installation.slurm_conf.string()));
  }
  Diagnosis diagnosis;
  examine_stack(installation, diagnosis);
  examine_loading(installation, diagnosis);
  examine_policy(installation.policy(), installation, diagnosis);
  examine_controller(installation, diagnosis);
  write_output(arguments.has("json") ? to_json(diagnosis) : diagnosis_text(diagnosis));
  return diagnosis.count(Health::error) == 0 ? ExitStatus::success : ExitStatus::failure;
}

}  // namespace spolicy
