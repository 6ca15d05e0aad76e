// Finds Slurm's configuration on this host, and the plugin and the policy in it. It does not use
// libslurm, which exits on an error in the files and looks in DNS when they are missing.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spank/host/slurm/controller_checks.hpp"
#include "spank/host/slurm/slurm_conf.hpp"

namespace spolicy {

// A `required` or `optional` line of plugstack.conf.
struct StackLine {
  std::string place;  // FILE:LINE
  std::filesystem::path file;
  std::size_t number = 0;
  bool required = false;
  std::filesystem::path plugin;
  std::vector<std::string> arguments;

  [[nodiscard]] bool is_ours() const;
  // The VALUE of the last NAME=VALUE.
  [[nodiscard]] std::optional<std::string> argument(std::string_view name) const;
};

struct PluginStack {
  std::vector<std::filesystem::path> files;     // Those that Slurm reads.
  std::vector<std::filesystem::path> includes;  // The patterns of their `include` lines.
  std::vector<StackLine> lines;                 // In the order that Slurm loads them.
  std::vector<StackLine> commented_lines;       // Those that would be lines without their "#".
};
// Follows `include` lines. Like Slurm, it treats a missing file as empty.
PluginStack read_plugin_stack(const std::filesystem::path& file);

struct Installation {
  std::filesystem::path slurm_conf;  // Where it is, or would be.
  bool has_slurm_conf = false;
  std::optional<SlurmConf> settings;
  std::filesystem::path plugstack_conf;
  PluginStack stack;

  [[nodiscard]] std::optional<std::string> readable_slurm_conf() const {
    return has_slurm_conf ? std::optional(slurm_conf.string()) : std::nullopt;
  }
  [[nodiscard]] const StackLine* our_line() const;
  // The path where the plugin looks for the policy. It need not exist.
  [[nodiscard]] std::filesystem::path policy() const;
  [[nodiscard]] std::filesystem::path job_submit_script() const {
    return slurm_conf.parent_path() / "job_submit.lua";
  }
  // A value from slurm.conf, or empty. The key is in lower case.
  [[nodiscard]] std::string setting(std::string_view key) const;
  [[nodiscard]] GateState gate() const;
  // Whether slurm.conf is a configless host's copy, which the controller replaces.
  [[nodiscard]] bool is_configless() const;
  // Each plugstack.conf and drop-in beside slurm.conf or the stack, whether Slurm reads it or not.
  [[nodiscard]] std::vector<std::filesystem::path> files_near_stack() const;
  // One of Slurm's own plugins, such as job_submit_lua.so, if this Slurm was built with it.
  [[nodiscard]] std::optional<std::filesystem::path> slurm_plugin(std::string_view name) const;
};

Installation read_installation(const std::filesystem::path& slurm_conf);
// Where this build looks for slurm.conf, in order.
std::vector<std::filesystem::path> usual_slurm_confs();
// From $SLURM_CONF, or else from the first usual place that has a slurm.conf.
Installation find_installation();
// The same, but it throws CannotRun if slurm.conf cannot be read.
Installation required_installation();

// The other files of this build are found from spolicy's own path, PREFIX/bin.
// site_policy.so or site_policy_controller.so.
std::filesystem::path own_library(std::string_view name);
// site-policy.toml or job_submit.lua.
std::filesystem::path own_data_file(std::string_view name);
// A file that this build keeps for itself, under /var/lib or PREFIX/var/lib.
std::filesystem::path own_state_file(std::string_view name);

// The file's contents, or nothing if it cannot be read.
std::optional<std::string> file_text(const std::filesystem::path& path);
// The same, but it throws CannotRun.
std::string required_text(const std::filesystem::path& path);
// Also false if permissions hide the path.
bool is_present(const std::filesystem::path& path);

}  // namespace spolicy
