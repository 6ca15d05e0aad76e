// Checks the other lines of plugstack.conf, since a broken one stops every command or fails unseen.
#include <fmt/core.h>

#include <system_error>

#include "parser/values/text.hpp"
#include "spank/cli/doctor/doctor.hpp"
#include "spank/cli/doctor/run_command.hpp"
#include "spank/cli/doctor/temporary_conf.hpp"

namespace spolicy {
namespace {

// Slurm says why a plugin does not load only if it is required, so the trial makes it that.
std::optional<std::string> why_not_loaded(const Installation& installation, const StackLine& line) {
  const TemporaryConf conf(installation, line.plugin, "", join(line.arguments, " "));
  const std::string output =
      output_of({"sbatch", "--help"}, environment_with(conf.slurm_conf())).value_or("");
  if (lines_with(output, "Failed to load plugin").empty()) return std::nullopt;
  if (line.plugin.is_absolute() && !is_present(line.plugin)) return "there is no such file";
  return lines_with(output, "error: ").front();
}

}  // namespace

bool check_other_plugins(const Installation& installation, DoctorReport& report) try {
  const std::string output =
      output_of({"sbatch", "--help"}, environment_with(installation.slurm_conf)).value_or("");
  for (const std::string& error : lines_with(output, "Invalid line. Ignoring.")) {
    report.warning("other-plugin", error,
                   R"(A line starts with "required", "optional" or "include", and then a path.)");
  }
  bool commands_run = true;
  for (const StackLine& line : installation.stack.lines) {
    if (line.is_ours()) continue;
    const std::string plugin = line.plugin;
    const auto failed = lines_with(output, "required plugin " + line.plugin.filename().string());
    const auto reason = failed.empty() ? why_not_loaded(installation, line) : failed.front();
    if (!reason) continue;
    commands_run = commands_run && !line.required;
    report.add(
        {line.required ? DoctorLevel::error : DoctorLevel::warning, "other-plugin",
         fmt::format("{} names {}, which Slurm cannot load: {}", line.place, plugin, *reason),
         fmt::format("Mend that line or take it out. Until then, {}.",
                     line.required ? "no job can be submitted from this host"
                                   : "Slurm skips that plugin without a word")});
  }
  return commands_run;
} catch (const std::system_error& error) {
  report.warning("other-plugin", fmt::format("cannot try the other plugins: {}", error.what()), "");
  return true;
}

}  // namespace spolicy
