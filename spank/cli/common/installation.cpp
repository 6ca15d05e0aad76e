#include "spank/cli/common/installation.hpp"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <span>
#include <sstream>

#include "parser/values/cursor.hpp"
#include "parser/values/text.hpp"
#include "spank/cli/common/arguments.hpp"
#include "spank/host/system/policy_files.hpp"

namespace spolicy {
namespace {

namespace fs = std::filesystem;

// Stops the recursion if a file includes itself.
constexpr std::size_t most_plugstack_files = 1000;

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
  std::istringstream text(file_text(file).value_or(""));
  for (std::string line; std::getline(text, line);) {
    ++number;
    std::ranges::replace(line, '\t', ' ');
    const std::size_t start = std::min(line.find_first_not_of("# "), line.size());
    const bool is_comment = line.find('#') < start;
    const auto words =
        split(std::string_view(line).substr(start, line.find('#', start) - start), ' ');
    if (words.size() < 2) continue;
    if (words[0] == "include" && !is_comment) {
      stack.includes.push_back(file.parent_path() / words[1]);
      for (const auto& each : matching_paths(stack.includes.back())) read_stack_file(each, stack);
    } else if (words[0] == "required" || words[0] == "optional") {
      (is_comment ? stack.commented_lines : stack.lines)
          .push_back({.place = fmt::format("{}:{}", file.string(), number),
                      .file = file,
                      .number = number,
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
  const auto places = usual_slurm_confs();
  const auto found = std::ranges::find_if(places, is_present);
  return found == places.end() ? fs::path(FOLDER_WITHOUT_SLURM_CONF) / "slurm.conf" : *found;
}

fs::path own_prefix() {
  std::error_code no_proc;
  return fs::read_symlink("/proc/self/exe", no_proc).parent_path().parent_path();
}

}  // namespace

std::optional<std::string> file_text(const fs::path& path) {
  FileText text = read_regular_file(path);
  if (auto* content = std::get_if<std::string>(&text)) return std::move(*content);
  return std::nullopt;
}

std::string required_text(const fs::path& path) {
  FileText text = read_regular_file(path);
  if (const auto* failure = std::get_if<Failure>(&text))
    throw CannotRun(fmt::format("cannot read {}: {}", path.string(), failure->reason));
  return std::get<std::string>(std::move(text));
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

bool Installation::is_configless() const {
  return leads_to_configless_cache((slurm_conf.parent_path() / "").string());
}

std::vector<fs::path> Installation::files_near_stack() const {
  std::set<fs::path> files;
  for (const auto& file : {plugstack_conf, slurm_conf}) {
    files.insert(file.parent_path() / "plugstack.conf");
    std::error_code absent;
    for (const auto& entry :
         fs::directory_iterator(file.parent_path() / "plugstack.conf.d", absent))
      files.insert(entry.path());
  }
  return {files.begin(), files.end()};
}

std::optional<fs::path> Installation::slurm_plugin(std::string_view name) const {
  const fs::path libraries = fs::path(SLURM_LIBRARY_PATH).parent_path();
  std::string folders = setting("plugindir");
  if (folders.empty()) folders = fmt::format("{0}/slurm:{0}/slurm-wlm", libraries.string());
  for (const fs::path folder : split(folders, ':')) {
    if (is_present(folder / name)) return folder / name;
  }
  return std::nullopt;
}

std::vector<fs::path> usual_slurm_confs() {
  std::vector<fs::path> files;
  for (const fs::path folder : split(SLURM_CONF_FOLDERS, ':'))
    files.push_back(folder / "slurm.conf");
  return files;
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

Installation required_installation() {
  Installation installation = find_installation();
  if (installation.has_slurm_conf) return installation;
  throw CannotRun(fmt::format("cannot read {}. Set SLURM_CONF to this cluster's slurm.conf.",
                              installation.slurm_conf.string()));
}

fs::path own_library(std::string_view name) { return own_prefix() / "lib/slurm" / name; }

fs::path own_data_file(std::string_view name) { return own_prefix() / DATA_FOLDER / name; }

fs::path own_state_file(std::string_view name) {
  const fs::path prefix = own_prefix();
  return (prefix == "/usr" ? "/" : prefix) / "var/lib/spank-site-policy" / name;
}

}  // namespace spolicy
