// `spolicy doctor`: its checks, and the report that they add to.
#pragma once

#include <cstdint>
#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spank/cli/common/installation.hpp"
#include "spank/cli/common/subcommands.hpp"

namespace spolicy {

enum class DoctorLevel : std::uint8_t { ok, warning, error };
std::string_view to_text(DoctorLevel level);

struct DoctorFinding {
  DoctorLevel level = DoctorLevel::ok;
  std::string check;  // A name that scripts can rely on.
  std::string message;
  std::string hint;
};

struct DoctorReport {
  std::vector<DoctorFinding> findings;

  void add(DoctorFinding finding);
  void ok(std::string check, std::string message) {
    add({DoctorLevel::ok, std::move(check), std::move(message)});
  }
  void warning(std::string check, std::string message, std::string hint) {
    add({DoctorLevel::warning, std::move(check), std::move(message), std::move(hint)});
  }
  void error(std::string check, std::string message, std::string hint) {
    add({DoctorLevel::error, std::move(check), std::move(message), std::move(hint)});
  }
  [[nodiscard]] std::size_t count(DoctorLevel level) const;
};
std::string to_text(const DoctorFinding& finding);
nlohmann::json findings_json(const std::vector<DoctorFinding>& findings);

// Whether plugstack.conf names the plugin, and how.
void check_plugstack(const Installation& installation, DoctorReport& report);
void check_plugin_arguments(const StackLine& line, DoctorReport& report);
// Whether Slurm loads the other plugins. Returns false if one of them stops every command.
bool check_other_plugins(const Installation& installation, DoctorReport& report);
// Whether Slurm's own commands load this one. Returns true if they all do.
bool check_plugin_loads(const Installation& installation, DoctorReport& report);
// Whether a rewrite reaches the options of each command. The plugin must load.
void check_rewrites(const Installation& installation, DoctorReport& report);
// Whether every user can read the file, and only administrators can change it.
void check_permissions(const std::filesystem::path& path, const Installation& installation,
                       DoctorReport& report);
// Whether a rule needs something that the commands of an ordinary user cannot learn.
void check_hidden_facts(const Installation& installation, DoctorReport& report);
// Whether the snapshot is sound, and the cluster has what the policy names.
void check_cluster(const Installation& installation, DoctorReport& report);
// Whether slurmctld is set up to enforce the policy.
void check_job_submit(const Installation& installation, DoctorReport& report);
// Whether the policy at `path` loads, passes its tests, and has the right permissions.
void check_installed_policy(const std::filesystem::path& path, const Installation& installation,
                            DoctorReport& report);

}  // namespace spolicy
