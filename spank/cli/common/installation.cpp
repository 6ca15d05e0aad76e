#include "spank/cli/common/installation.hpp"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <cstdlib>
#include <span>
#include <sstream>

#include "parser/values/cursor.hpp"
#include "parser/values/text.hpp"
#include "spank/host/system/policy_files.hpp"

namespace spolicy {
namespace {

namespace fs = std::filesystem;

// Stops the recursion if a file includes itself.
constexpr std::size_t most_plugstack_files = 1000;

// Each line without its comment, and with spaces for tabs.
std::vector<std::string> plugstack_lines(const fs::path& path) {
  std::vector<std::string> lines;
  std::istringstream text(file_text(path).value_or(""));
  for (std::string line; std::getline(text, line);) {
    std::replace(line.begin(), line.end(), '\t', ' ');
    lines.push_back(line.substr(0, line.find('#')));
  }
  return lines;
}

std::vector<fs::path> matching_paths(const fs::path& pattern) {
  glob_t found{};
  std::vector<fs::path> paths;
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0) {
    for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) paths.emplace_back(path);
  }
  globfree(&found);
  return paths;
}

void read_stack_file(const fs::path& file, PluginStack& stack) {
  if (!is_present(file) || stack.files.size() >= most_plugstack_files) return;
  stack.files.push_back(file);
  std::size_t number = 0;
  for (const auto& line : plugstack_lines(file)) {
    ++number;
    const auto words = split(line, ' ');
    if (words.size() < 2) continue;
    if (words[0] == "include") {
      for (const auto& each : matching_paths(file.parent_path() / words[1])) {
        read_stack_file(each, stack);
      }
    } else if (words[0] == "required" || words[0] == "optional") {
      stack.lines.push_back({.place = fmt::format("{}:{}", file.string(), number),
                             .file = file,
                             .required = words[0] == "required",
                             .plugin = words[1],
                             .arguments = {words.begin() + 2, words.end()}});
    }
  }
}

fs::path slurm_conf_path() {
  if (const char* named = std::getenv("SLURM_CONF"); named != nullptr && *named != '\0') {
    return fs::absolute(named);
  }
  const auto places = split(SLURM_CONF_PLACES, ':');
  const auto found = std::ranges::find_if(places, [](auto place) { return is_present(place); });
  return found == places.end() ? places.front() : *found;
}

}  // namespace

std::optional<std::string> file_text(const fs::path& path) {
  FileText text = read_regular_file(path);
  if (auto* content = std::get_if<std::string>(&text)) return std::move(*content);
  return std::nullopt;
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool StackLine::is_ours() const { return plugin.filename().string().starts_with("site_policy"); }

std::optional<std::string> StackLine::argument(std::string_view name) const {
  std::optional<std::string> value;
  for (const auto& each : arguments) {
    if (Cursor word{each}; word.skip(name) && word.skip("=")) value = word.rest;
  }
  return value;
}

PluginStack read_plugin_stack(const fs::path& file) {
  PluginStack stack;
  read_stack_file(file, stack);
  return stack;
}

const StackLine* Installation::our_line() const {
  const auto found = std::ranges::find_if(stack.lines, &StackLine::is_ours);
  return found == stack.lines.end() ? nullptr : &*found;
}

fs::path Installation::policy() const {
  const StackLine* line = our_line();
  const auto named = line == nullptr ? std::nullopt : line->argument("policy");
  return fs::path(policy_folder(slurm_conf.string())) / named.value_or("site-policy.toml");
}

std::string Installation::setting(std::string_view key) const {
  return settings ? settings->cluster_text(key) : "";
}

GateState Installation::gate() const {
  return gate_state(setting("jobsubmitplugins"), slurm_conf.string());
}

Installation read_installation(const fs::path& slurm_conf) {
  Installation installation{.slurm_conf = slurm_conf,
                            .has_slurm_conf = file_text(slurm_conf).has_value(),
                            .settings = SlurmConf(slurm_conf)};
  const std::string named = installation.setting("plugstackconfig");
  installation.plugstack_conf =
      slurm_conf.parent_path() / (named.empty() ? "plugstack.conf" : named);
  installation.stack = read_plugin_stack(installation.plugstack_conf);
  return installation;
}

Installation find_installation() { return read_installation(slurm_conf_path()); }

}  // namespace spolicy
