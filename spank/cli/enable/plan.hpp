// What `spolicy enable` or `disable` would change. Nothing is written until all of it is checked.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spank/cli/doctor/doctor.hpp"

namespace spolicy {

struct FileChange {
  std::filesystem::path path;
  std::optional<std::string> text;  // Nothing removes the file.
  std::string summary;              // For a whole file.
  std::vector<std::string> removed;
  std::vector<std::string> added;
};

class Plan {
 public:
  void change_file(FileChange change) { changes_.push_back(std::move(change)); }
  // Lines are counted from 1. The line keeps its own line end. Nothing removes it.
  void replace_line(const std::filesystem::path& path, std::size_t number,
                    const std::optional<std::string>& line);
  // The file need not exist.
  void append_line(const std::filesystem::path& path, const std::string& line);
  // The file's lines after the changes so far, without their line ends.
  [[nodiscard]] std::vector<std::string> lines(const std::filesystem::path& path) const;

  // In the order that they were planned, which leaves Slurm working if one fails. Throws CannotRun.
  void apply() const;
  [[nodiscard]] const std::vector<FileChange>& changes() const { return changes_; }

  DoctorReport checks;
  std::vector<std::string> notes;

 private:
  [[nodiscard]] std::string text_of(const std::filesystem::path& path) const;

  std::vector<FileChange> changes_;
};

// Checks the policy at `path`. Where there is none, and no path was asked for, it plans the
// starter.
void plan_policy(const Installation& installation, const std::filesystem::path& path,
                 bool was_named, Plan& plan);

// These turn the plugin's line in plugstack.conf on and off. `policy` is absolute, if it is given.
void plan_plugin_on(const Installation& installation,
                    const std::optional<std::filesystem::path>& policy, Plan& plan);
void plan_plugin_off(const Installation& installation, Plan& plan);
// Turns off this build's lines, beside every slurm.conf that it knows of.
void plan_removal(Plan& plan);

// The same for the controller's gate, in job_submit.lua and slurm.conf.
void plan_gate_on(const Installation& installation,
                  const std::optional<std::filesystem::path>& policy, Plan& plan);
void plan_gate_off(const Installation& installation, Plan& plan);

}  // namespace spolicy
