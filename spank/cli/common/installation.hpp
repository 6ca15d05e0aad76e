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
  bool required = false;
  std::filesystem::path plugin;
  std::vector<std::string> arguments;

  [[nodiscard]] bool is_ours() const;
  // The VALUE of the last NAME=VALUE.
  [[nodiscard]] std::optional<std::string> argument(std::string_view name) const;
};

struct PluginStack {
  std::vector<std::filesystem::path> files;  // Those that Slurm reads.
  std::vector<StackLine> lines;              // In the order that Slurm loads them.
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
  // A value from slurm.conf, or empty. The key is in lower case.
  [[nodiscard]] std::string setting(std::string_view key) const;
  [[nodiscard]] GateState gate() const;
};

Installation read_installation(const std::filesystem::path& slurm_conf);
// From $SLURM_CONF, or else from the first usual place that has a slurm.conf.
Installation find_installation();

// The file's contents, or nothing if it cannot be read.
std::optional<std::string> file_text(const std::filesystem::path& path);
// Also false if permissions hide the path.
bool is_present(const std::filesystem::path& path);

}  // namespace spolicy
