// Asks Slurm's own commands for their --help: they load the plugins, and send nothing.
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "parser/values/text.hpp"
#include "spank/cli/doctor.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/policy/model/value.hpp"

namespace spolicy {
namespace {

// Standard output and standard error together; none if there is no such program.
std::optional<std::string> output_of(std::string program, std::string argument) {
  const int capture = memfd_create("output", MFD_CLOEXEC);
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, capture, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, capture, STDERR_FILENO);
  const std::array<char*, 3> argv{program.data(), argument.data(), nullptr};
  pid_t child = 0;
  std::optional<std::string> output;
  if (posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ) == 0) {
    waitpid(child, nullptr, 0);
    output.emplace(static_cast<std::size_t>(lseek(capture, 0, SEEK_END)), '\0');
    if (pread(capture, output->data(), output->size(), 0) < 0) output.reset();
  }
  posix_spawn_file_actions_destroy(&actions);
  close(capture);
  return output;
}

std::vector<std::string> lines_with(std::string_view output, std::string_view wanted) {
  std::vector<std::string> lines;
  for (const auto line : split(output, '\n')) {
    if (line.find(wanted) != std::string_view::npos) lines.emplace_back(trim(line));
  }
  return lines;
}

// "22.05", from "slurm-wlm 22.05.8" or from "(22.5.8)".
std::optional<Release> release_after(std::string_view text, char mark) {
  const auto numbers = split(text.substr(text.rfind(mark) + 1), '.');
  if (numbers.size() < 2) return std::nullopt;
  const auto year = parse_value(Type::count, numbers[0]);
  const auto month = parse_value(Type::count, numbers[1]);
  if (!year || !month) return std::nullopt;
  return Release{static_cast<int>(std::get<Count>(*year)),
                 static_cast<int>(std::get<Count>(*month))};
}

// sbatch would not say, with a required plugin that does not load.
std::optional<Release> running_release() {
  return release_after(output_of("sinfo", "--version").value_or(""), ' ');
}

void explain_load_failure(const StackLine& line, const std::string& output, Diagnosis& diagnosis) {
  const std::string plugin = line.plugin;
  const auto mismatches = lines_with(output, line.plugin.filename().string() + " version (");
  const auto errors = lines_with(output, ": error: ");
  const auto built = mismatches.empty() ? std::nullopt : release_after(mismatches.front(), '(');
  if (const auto running = running_release(); built && running) {
    diagnosis.fail("release",
                   fmt::format("{} was built for Slurm {}, and this is Slurm {}", plugin,
                               to_text(*built), to_text(*running)),
                   fmt::format("Install the build for Slurm {}, and name it at {}.",
                               to_text(*running), line.place));
  } else if (line.plugin.is_absolute() && !is_present(line.plugin)) {
    diagnosis.fail(
        "load", fmt::format("there is no {}", plugin),
        fmt::format("Install the plugin on this host, or mend the path at {}.", line.place));
  } else {
    diagnosis.fail(
        "load", "Slurm does not load the plugin" + (errors.empty() ? "" : ": " + errors.front()),
        fmt::format("Run \"sbatch --help\" for all that Slurm says, and see {}.", line.place));
  }
  if (!line.required) {
    diagnosis.fail("optional", "\"optional\" hides this failure: jobs are submitted unchecked",
                   fmt::format("Once the plugin loads, write \"required\" at {}.", line.place));
  }
}

void examine_clashes(const std::string& output, Diagnosis& diagnosis) {
  for (const auto& line : lines_with(output, "\" provided by both ")) {
    const std::string clash = line.substr(line.find("option \""));
    const std::string hint =
        "Only the plugin listed first gets it. Rename the policy's [option] table, or take the "
        "other plugin out.";
    if (clash.find("site_policy") != std::string::npos) diagnosis.fail("clash", clash, hint);
  }
}

}  // namespace

void examine_loading(const Installation& installation, Diagnosis& diagnosis) {
  // Without it, Slurm's commands may look for a controller in DNS.
  setenv("SLURM_CONF", installation.slurm_conf.c_str(), 1);
  if (const auto running = running_release(); running && *running != built_for) {
    diagnosis.warn("release",
                   fmt::format("this spolicy was built for Slurm {}, and this is Slurm {}",
                               to_text(built_for), to_text(*running)),
                   "Use the spolicy that came with the plugin for this Slurm.");
  }
  const StackLine* line = installation.our_line();
  if (line == nullptr) return;
  // A plugin can have options in one command alone.
  for (const char* command : {"sbatch", "salloc", "srun"}) {
    const auto output = output_of(command, "--help");
    if (!output) {
      diagnosis.fail("load",
                     fmt::format("cannot run {} to see whether it loads the plugin", command),
                     "Put this cluster's Slurm commands on PATH.");
      return;
    }
    examine_clashes(*output, diagnosis);
    if (lines_with(*output, "--site-rules").empty()) {
      explain_load_failure(*line, *output, diagnosis);
      return;
    }
  }
  diagnosis.ok("load", "sbatch, salloc and srun load it");
  if (!line->required) {
    diagnosis.warn(
        "optional", "with \"optional\", an upgrade of Slurm turns the policy off unseen",
        fmt::format("Write \"required\" at {}, or run doctor after each upgrade.", line->place));
  }
}

}  // namespace spolicy
