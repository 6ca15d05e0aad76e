#include "spank/plugin/variables/job_environment.hpp"

#include <fmt/core.h>
#include <sys/random.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <exception>
#include <map>

#include "parser/values/text.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/job_desc/parent_variables.hpp"
#include "spank/job_desc/plugin_mark.hpp"
#include "spank/plugin/variables/site_variables.hpp"
#include "spank/policy/rewrite/variables.hpp"

namespace spolicy {
namespace {

// Slurm exports a variable of the job's prolog and epilog with this before its name.
constexpr std::string_view job_control_prefix = "SLURM_SPANK_";
// POLICY_ENV_NAME has the value that the policy gave NAME.
constexpr std::string_view value_prefix = "POLICY_ENV_";
// What the job's first step has still to do: "=A ?B -C" sets A, gives B a default and drops C.
constexpr const char* edits_variable = "POLICY_EDITS";

std::string as_exported(std::string_view name) {
  return std::string(job_control_prefix).append(name);
}

void send_to_job(spank_t spank, const std::string& name, const std::string& value) {
  spank_job_control_setenv(spank, name.c_str(), value.c_str(), 1);
  setenv(as_exported(name).c_str(), value.c_str(), 1);
}

NewJob this_job(Command command) {
  NewJob job{command, built_for};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::string_view(*entry).starts_with("SLURM_"))
      job.environment.entries.emplace_back(*entry);
  }
  return job;
}

// A heterogeneous job has one environment, so the first component that changes a variable wins.
std::map<std::string, Rewrite> last_changes(const Decision& decision) {
  std::map<std::string, Rewrite> changes;
  for (const Rewrite& rewrite : decision.rewrites) {
    const auto name = variable_named(rewrite.option);
    if (!name || !rewrite.applied) continue;
    const auto [entry, is_new] = changes.try_emplace(std::string(*name), rewrite);
    if (is_new || entry->second.component != rewrite.component) continue;
    // A default after `unset` replaces what the job would have had.
    entry->second = rewrite;
    entry->second.is_default = false;
  }
  return changes;
}

}  // namespace

void unset_parents_variables(spank_t spank) {
  for (const auto& [rest, value] : variables_with_prefix(as_exported("POLICY_"), environ)) {
    const std::string carrier = "POLICY_" + rest;
    if (carrier.starts_with(value_prefix)) {
      const std::string name = carrier.substr(value_prefix.size());
      if (const char* now = std::getenv(name.c_str()); now != nullptr && now == value)
        unsetenv(name.c_str());
    } else if (carrier != edits_variable && carrier != plugin_mark_variable &&
               carrier != audit_id_variable) {
      continue;  // It is another plugin's.
    }
    unsetenv(as_exported(carrier).c_str());
    spank_job_control_unsetenv(spank, carrier.c_str());
  }
}

List unset_variables_from_rewrites(const Policy& policy, Command command) {
  if (policy.rewrites.empty()) return {};
  List names = variables_from_rewrites(policy, this_job(command), [](const Edit&) { return true; });
  for (const std::string& name : names) unsetenv(name.c_str());
  return names;
}

void unset_variables_against_rewrites(const Decision& decision, Command command) {
  for (const std::string& name : variables_against_rewrites(decision, this_job(command)))
    unsetenv(name.c_str());
  // A pattern may drop thousands, and each call of unsetenv passes over the whole environment.
  const auto changes = last_changes(decision);
  char** kept = environ;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const auto change = changes.find(std::string(*entry, std::strcspn(*entry, "=")));
    if (change == changes.end() || change->second.value) *kept++ = *entry;
  }
  *kept = nullptr;
}

void export_variables(spank_t spank, const Decision& decision, Command command) {
  List edits;
  for (const auto& [name, rewrite] : last_changes(decision)) {
    if (const auto& value = rewrite.value) {
      setenv(name.c_str(), value->c_str(), 1);
      send_to_job(spank, std::string(value_prefix) + name, *value);
      edits.push_back((rewrite.is_default ? "?" : "=") + name);
    } else if (is_assigned_by_export(decision.components.front(), name)) {
      edits.push_back("-" + name);
    }
  }
  if (edits.empty() || command == Command::salloc ||
      inherits_environment(decision.components.front()))
    return;
  send_to_job(spank, edits_variable, join(edits, " "));
}

void mark_job(spank_t spank, const Component& typed, const Component& rewritten) {
  spank_job_control_setenv(spank, plugin_mark_variable,
                           plugin_mark(getsid(0), typed, rewritten).c_str(), 1);
}

void send_audit_id(spank_t spank, std::optional<AuditId>& id) {
  if (AuditId drawn = 0; !id && getrandom(&drawn, sizeof drawn, GRND_NONBLOCK) > 0) id = drawn;
  if (!id) return;
  spank_job_control_setenv(spank, audit_id_variable, fmt::format("{} {:x}", getsid(0), *id).c_str(),
                           1);
}

// A later step has the batch script's environment, and gets back only what --export has kept from
// it.
void restore_variables(spank_t spank) noexcept try {
  char** const environment = job_environment(spank);
  const auto values = variables_with_prefix(as_exported(value_prefix), environment);
  const auto own = variables_with_prefix(as_exported(edits_variable), environment);
  const auto first_edits = own.find("");
  const bool is_first = first_edits != own.end();
  if (!is_first &&
      (values.empty() || variables_with_prefix("SLURM_EXPORT_ENV", environment).empty()))
    return;
  const auto edits = split(is_first ? std::string_view(first_edits->second) : "", ' ');
  for (const auto& [name, value] : values) {
    const bool replaces = std::ranges::find(edits, "=" + name) != edits.end();
    spank_setenv(spank, name.c_str(), value.c_str(), replaces ? 1 : 0);
  }
  for (const std::string_view edit : edits) {
    if (edit.starts_with('-')) spank_unsetenv(spank, std::string(edit.substr(1)).c_str());
  }
  spank_unsetenv(spank, as_exported(edits_variable).c_str());
} catch (const std::exception& error) {
  slurm_error("site_policy: %s", error.what());
}

}  // namespace spolicy
