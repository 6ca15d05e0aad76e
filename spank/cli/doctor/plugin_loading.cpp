// Checks that Slurm's commands load the plugin. With --help they load every plugin and send
// nothing.
#include <fmt/core.h>

#include <cstdlib>

#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"
#include "spank/cli/doctor/doctor.hpp"
#include "spank/cli/doctor/run_command.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

// Reads 22.05 from "slurm-wlm 22.05.8" or from "(22.5.8)".
std::optional<Release> release_after(std::string_view text, char mark) {
  const auto numbers = split(text.substr(text.rfind(mark) + 1), '.');
  if (numbers.size() < 2) return std::nullopt;
  const auto year = parse_integer(numbers[0]);
  const auto month = parse_integer(numbers[1]);
  if (!year || !month) return std::nullopt;
  return Release{static_cast<int>(*year), static_cast<int>(*month)};
}

// Asks sinfo, because sbatch exits without its version if a required plugin does not load.
std::optional<Release> running_release() {
  return release_after(output_of({"sinfo", "--version"}).value_or(""), ' ');
}

void explain_load_failure(const StackLine& line, const std::string& output, DoctorReport& report) {
  const std::string plugin = line.plugin;
  const auto mismatches = lines_with(output, line.plugin.filename().string() + " version (");
  const auto errors = lines_with(output, ": error: ");
  const auto built = mismatches.empty() ? std::nullopt : release_after(mismatches.front(), '(');
  if (const auto running = running_release(); built && running) {
    report.error("release",
                 fmt::format("{} was built for Slurm {}, and this is Slurm {}", plugin,
                             to_text(*built), to_text(*running)),
                 fmt::format("Install the build for Slurm {}, and name it at {}.",
                             to_text(*running), line.place));
  } else if (line.plugin.is_absolute() && !is_present(line.plugin)) {
    report.error(
        "load", fmt::format("there is no {}", plugin),
        fmt::format("Install the plugin on this host, or mend the path at {}.", line.place));
  } else {
    report.error(
        "load", "Slurm does not load the plugin" + (errors.empty() ? "" : ": " + errors.front()),
        fmt::format("Run \"sbatch --help\" for all that Slurm says, and see {}.", line.place));
  }
  if (!line.required) {
    report.error("optional", "\"optional\" hides this failure: jobs are submitted unchecked",
                 fmt::format("Once the plugin loads, write \"required\" at {}.", line.place));
  }
}

void check_option_clashes(const std::string& output, DoctorReport& report) {
  for (const auto& line : lines_with(output, "\" provided by both ")) {
    const std::string clash = line.substr(line.find("option \""));
    const std::string hint =
        "Only the plugin listed first gets it. Rename the policy's [option] table, or take the "
        "other plugin out.";
    if (clash.find("site_policy") != std::string::npos) report.error("clash", clash, hint);
  }
}

}  // namespace

bool check_plugin_loads(const Installation& installation, DoctorReport& report) {
  // Without SLURM_CONF, Slurm's commands may look for a controller in DNS.
  setenv("SLURM_CONF", installation.slurm_conf.c_str(), 1);
  if (const auto running = running_release(); running && *running != built_for) {
    report.warning("release",
                   fmt::format("this spolicy was built for Slurm {}, and this is Slurm {}",
                               to_text(built_for), to_text(*running)),
                   "Use the spolicy that came with the plugin for this Slurm.");
  }
  const StackLine* line = installation.our_line();
  if (line == nullptr) return false;
  // Another plugin may register a clashing option in only one of the commands.
  for (const char* command : {"sbatch", "salloc", "srun"}) {
    const auto output = output_of({command, "--help"});
    if (!output) {
      report.error("load", fmt::format("cannot run {} to see whether it loads the plugin", command),
                   "Put this cluster's Slurm commands on PATH.");
      return false;
    }
    check_option_clashes(*output, report);
    if (lines_with(*output, "--site-rules").empty()) {
      explain_load_failure(*line, *output, report);
      return false;
    }
  }
  report.ok("load", "sbatch, salloc and srun load it");
  if (!line->required) {
    report.warning(
        "optional", "with \"optional\", an upgrade of Slurm turns the policy off unseen",
        fmt::format("Write \"required\" at {}, or run doctor after each upgrade.", line->place));
  }
  return true;
}

}  // namespace spolicy
