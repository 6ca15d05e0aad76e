// Checks the snapshot, and holds the policy's names against the cluster as it is now.
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <set>
#include <utility>

#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"
#include "spank/cli/check/cluster_warnings.hpp"
#include "spank/cli/check/exemptions.hpp"
#include "spank/cli/common/open_libslurm.hpp"
#include "spank/cli/doctor/doctor.hpp"
#include "spank/host/client_cluster.hpp"
#include "spank/host/snapshot/snapshot_file.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/host/system/users.hpp"
#include "spank/policy/facts/policy_cache.hpp"

namespace spolicy {
namespace {

void check_snapshot(const SnapshotSetting& setting, const Installation& installation,
                    DoctorReport& report) try {
  const std::time_t now = std::time(nullptr);
  const SnapshotFile file(setting.path);
  file.check_is_current(installation.setting("clustername"), setting.max_age, now);
  file.verify();
  const Count age = std::max<Count>(now - file.header().written, 0) / 60;
  report.ok("snapshot", fmt::format("the snapshot {} is {} minutes old", setting.path, age));
  check_permissions(setting.path, installation, report);
  if (!file.header().has_accounts && uses_slurmdbd(installation.setting("accountingstoragetype"))) {
    report.ok("snapshot",
              "it holds no accounts, so the commands ask the controller for those, and "
              "the controller's gate does not know them");
  }
} catch (const UnusableSnapshot& error) {
  report.warning("snapshot", fmt::format("{}, so submissions ask the controller", error.what()),
                 R"(Run "spolicy snapshot", and "systemctl enable --now spolicy-snapshot.timer".)");
}

void warn_of(Diagnostic problem, std::string check, DoctorReport& report) {
  std::string hint = std::exchange(problem.hint, {});
  report.warning(std::move(check), to_text(problem), std::move(hint));
}

void check_users_and_groups(const Policy& policy, DoctorReport& report) {
  PolicyCache cache;
  std::set<std::pair<std::string, std::string>> said;
  for (const Diagnostic& each : exemption_warnings(policy, cache, {})) {
    warn_of(each, "exemption", report);
    said.emplace(each.rule, each.message);
  }
  for (const auto& [kind, name, where, rule] : names_in_policy(policy)) {
    // A group with no name goes by its number.
    if (kind != NameKind::group || parse_integer(name)) continue;
    const std::string message = fmt::format("this host knows no group \"{}\"", name);
    if (said.contains({rule, message}) || !std::holds_alternative<Absent>(find_group(name)))
      continue;
    warn_of({where, message, "Mend the name, or check the directory service.", rule}, "names",
            report);
  }
}

void check_names(const Policy& policy, const Installation& installation, DoctorReport& report) try {
  ClientCluster controller(libslurm_on_demand(installation.slurm_conf));
  const auto cluster = [&controller]() -> Cluster& { return controller.cluster(); };
  for (const Diagnostic& each : cluster_warnings(policy, cluster)) warn_of(each, "names", report);
} catch (const LookUpFailed& error) {
  report.warning("names", fmt::format("the policy's names are not checked: {}", error.what()),
                 "Run this again when the controller is up.");
}

// A command judges the job before any job_submit plugin has changed it.
void check_can_run(const Policy& policy, const Installation& installation, DoctorReport& report) {
  const auto refuses_by_it = [](const Rule& rule) {
    return rule.kind == Rule::Kind::check && rule.level == Level::reject &&
           std::ranges::any_of(facts_read(rule), [](const Fact* fact) {
             return fact->row != nullptr && fact->row->source.question == Question::can_run;
           });
  };
  const auto rule = std::ranges::find_if(policy.rules, refuses_by_it);
  if (rule == policy.rules.end() || installation.gate() == GateState::on ||
      !runs_job_submit_lua(installation.setting("jobsubmitplugins"))) {
    return;
  }
  const char* effect =
      installation.gate() == GateState::off ? "refuses no job, since" : "judges a job before";
  report.warning("can-run",
                 fmt::format("\"{}\" {} job_submit.lua may change it", rule->name, effect),
                 "Move that script's rules to the policy, and turn the controller's gate on.");
}

}  // namespace

void check_cluster(const Installation& installation, DoctorReport& report) {
  const Policy policy = load_policy(installation.policy());
  if (const auto setting = policy.settings.snapshot())
    check_snapshot(*setting, installation, report);
  check_users_and_groups(policy, report);
  check_names(policy, installation, report);
  check_can_run(policy, installation, report);
}

}  // namespace spolicy
