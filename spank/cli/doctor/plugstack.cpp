// Checks the plugin's line in plugstack.conf. If it is missing, looks for it in the files nearby.
#include <fmt/core.h>

#include <algorithm>

#include "spank/cli/common/installation.hpp"
#include "spank/cli/doctor/doctor.hpp"

namespace spolicy {
namespace {

namespace fs = std::filesystem;

std::string how_to_include(const fs::path& file, const Installation& installation) {
  const std::string stack = installation.plugstack_conf;
  if (file.parent_path().filename() != "plugstack.conf.d") {
    return fmt::format("Slurm reads {}. Move the line there.", stack);
  }
  if (file.extension() != ".conf") return "Give the file a name that ends in .conf.";
  return fmt::format("Add \"include {}/*.conf\" to {}.", file.parent_path().string(), stack);
}

void explain_missing_line(const Installation& installation, DoctorReport& report) {
  for (const auto& file : installation.files_near_stack()) {
    for (const auto& line : read_plugin_stack(file).lines) {
      if (!line.is_ours()) continue;
      report.error("plugstack", line.place + " names the plugin, but Slurm never reads that file",
                   how_to_include(line.file, installation));
      return;
    }
  }
  for (const auto& file : installation.stack.files) {
    if (file_text(file).value_or("").find("site_policy.so") == std::string::npos) continue;
    report.error(
        "plugstack", fmt::format("the plugin is off: its line in {} is not active", file.string()),
        R"(Run "spolicy enable". The line must start with "required", in lower case and without a "#".)");
    return;
  }
  report.error("plugstack",
               fmt::format("{} does not name the plugin", installation.plugstack_conf.string()),
               fmt::format(R"(Run "spolicy enable", or add the line "required {}" at its end.)",
                           own_library("site_policy.so").string()));
}

void check_plugin_order(const PluginStack& stack, const StackLine& ours, DoctorReport& report) {
  for (const auto& line : stack.lines) {
    if (&line <= &ours) continue;
    if (line.is_ours()) {
      report.error("plugstack", line.place + " names the plugin a second time",
                   fmt::format("Keep either that line or {}.", ours.place));
    } else {
      report.warning("order",
                     fmt::format("{} comes after the plugin, which sees its options late",
                                 line.plugin.filename().string()),
                     fmt::format("Move {} below {}.", ours.place, line.place));
    }
  }
}

}  // namespace

void check_plugin_arguments(const StackLine& line, DoctorReport& report) {
  const std::string last = line.arguments.empty() ? line.plugin.string() : line.arguments.back();
  if (last.ends_with('\r')) {
    report.error("plugstack", line.place + " ends in a carriage return, which Slurm keeps",
                 "Save the file with Unix line ends.");
    return;
  }
  for (const auto& each : line.arguments) {
    if (each.starts_with("policy=/") || each == "on_error=allow" || each == "on_error=reject") {
      continue;
    }
    report.error("arguments", fmt::format("{} has the argument \"{}\"", line.place, each),
                 "The plugin takes policy=/ABSOLUTE/PATH, and on_error=allow or on_error=reject.");
  }
}

void check_plugstack(const Installation& installation, DoctorReport& report) {
  for (const auto& file : installation.stack.files) check_permissions(file, installation, report);
  const StackLine* line = installation.our_line();
  if (line == nullptr) {
    explain_missing_line(installation, report);
    return;
  }
  report.ok("plugstack", line->place + " names the plugin");
  check_plugin_arguments(*line, report);
  check_plugin_order(installation.stack, *line, report);
  if (line->plugin.is_absolute()) check_permissions(line->plugin, installation, report);
}

}  // namespace spolicy
