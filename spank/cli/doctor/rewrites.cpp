// Checks that a rewrite reaches Slurm's own options. That relies on Slurm's internals (see
// spank/plugin/rewrite/parse_hook.hpp), so a new release can break it while the plugin still loads.
//
// Each command runs with --time=60 under a temporary policy that caps the time at 5 minutes, and
// --verbose makes Slurm list its options. No job can be submitted:
// - With --site-check, the plugin exits before the command sends anything.
// - If it does not, the temporary slurm.conf names a port on which no controller can be listening.
// - If the plugin is not loaded, or a wrapper script sets its own SLURM_CONF, Slurm refuses an
//   option that only the temporary policy declares.
// - The job asks for a partition that no cluster has.
#include <fmt/core.h>

#include <system_error>

#include "spank/cli/doctor/doctor.hpp"
#include "spank/cli/doctor/run_command.hpp"
#include "spank/cli/doctor/temporary_conf.hpp"

namespace spolicy {
namespace {

constexpr const char* temporary_option = "--site-doctor-trial";
constexpr std::string_view temporary_policy = R"([option.doctor-trial]
help = "for spolicy doctor"

[[rule]]
name = "cap-time"
cap.--time = 5
)";

// Returns whether Slurm lists the rewritten time, in a line such as "srun: time   : 00:05:00".
bool try_rewrite(const std::string& command, const std::string& slurm_conf, DoctorReport& report) {
  const std::string output =
      output_of({command, "--time=60", "--verbose", "--site-check", temporary_option,
                 "--partition=spolicy-doctor-no-such-partition",
                 command == "sbatch" ? "--wrap=true" : "true"},
                environment_with(slurm_conf))
          .value_or("");
  const auto times = lines_with(output, ": time  ");
  const bool finished = !lines_with(output, "Verdict: accept").empty();
  if (finished && !times.empty() && times.back().ends_with(": 00:05:00")) return true;

  if (times.empty() && !lines_with(output, temporary_option).empty()) {
    report.warning(
        "rewrite", fmt::format("cannot try a rewrite, since {} ignores SLURM_CONF", command),
        "If it is a wrapper, put Slurm's own commands first on PATH and run doctor again.");
  } else {
    const auto errors = lines_with(output, ": error: ");
    report.error("rewrite",
                 fmt::format("a trial rewrite fails in {}{}", command,
                             errors.empty() ? "" : ": " + errors.front()),
                 "Install a version of the plugin that supports this Slurm. Until then, do not "
                 "rely on the policy's rewrites.");
  }
  return false;
}

}  // namespace

void check_rewrites(const Installation& installation, DoctorReport& report) try {
  const TemporaryConf conf(installation, installation.our_line()->plugin, temporary_policy);
  bool all_work = true;
  for (const char* command : {"sbatch", "salloc", "srun"}) {
    if (!try_rewrite(command, conf.slurm_conf(), report)) all_work = false;
  }
  if (all_work) report.ok("rewrite", "a trial rewrite works in sbatch, salloc and srun");
} catch (const std::system_error& error) {
  report.warning(
      "rewrite", fmt::format("cannot try a rewrite: {}", error.what()),
      "It needs the loopback interface, and a folder that it can write in TMPDIR or /tmp.");
}

}  // namespace spolicy
