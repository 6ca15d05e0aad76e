// The examinations of `spolicy doctor`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spank/cli/common/arguments.hpp"
#include "spank/cli/common/installation.hpp"

namespace spolicy {

enum class Health : std::uint8_t { ok, warning, error };
std::string_view to_text(Health health);

struct Observation {
  Health health = Health::ok;
  std::string check;  // A name that scripts can rely on.
  std::string message;
  std::string hint;
};

struct Diagnosis {
  std::vector<Observation> observations;

  void ok(std::string check, std::string message) {
    observations.push_back({Health::ok, std::move(check), std::move(message), {}});
  }
  void warn(std::string check, std::string message, std::string hint);
  void fail(std::string check, std::string message, std::string hint);
  [[nodiscard]] std::size_t count(Health health) const;
};

// Whether plugstack.conf names the plugin, and how.
void examine_stack(const Installation& installation, Diagnosis& diagnosis);
// Whether Slurm's own commands load it.
void examine_loading(const Installation& installation, Diagnosis& diagnosis);
// Whether every user can read it and none can change it.
void examine_access(const std::filesystem::path& path, const Installation& installation,
                    Diagnosis& diagnosis);
// Whether slurmctld is set up to enforce the policy.
void examine_controller(const Installation& installation, Diagnosis& diagnosis);
// Whether the policy at `path` is sound, and open to its readers.
void examine_policy(const std::filesystem::path& path, const Installation& installation,
                    Diagnosis& diagnosis);

ExitStatus run_doctor(const Arguments& arguments);

}  // namespace spolicy
