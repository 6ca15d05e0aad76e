#include "parser/options/variable_table.hpp"

#include <algorithm>

namespace spolicy {
namespace {
namespace variable_rows {

using in::all, in::salloc, in::sbatch, in::srun;

// A "*" stands for the command's own prefix: SBATCH, SALLOC, or for srun SLURM.
constexpr auto rows = std::to_array<Variable>({
    {"*_ACCOUNT", "account", all},
    {"*_ACCTG_FREQ", "acctg-freq", all},
    {"SBATCH_ARRAY_INX", "array", sbatch},
    {"SBATCH_BATCH", "batch", sbatch},
    {"SLURM_BCAST", "bcast", srun},
    {"SLURM_BCAST_EXCLUDE", "bcast-exclude", srun},
    {"SALLOC_BELL", "bell", salloc},
    {"*_BURST_BUFFER", "bb", all},
    {"*_CLUSTERS", "clusters", all},
    {"*_CLUSTER_CONSTRAINT", "cluster-constraint", all},
    {"SLURM_COMPRESS", "compress", srun},
    {"*_CONSOLIDATE_SEGMENTS", "consolidate-segments", all.since(v25_11)},
    {"*_CONSTRAINT", "constraint", all},
    {"*_CONTAINER", "container", sbatch | salloc},
    {"*_CONTAINER_ID", "container-id", (sbatch | salloc).since(v23_02)},
    {"*_CONTAINER_TYPE", "container-type", (sbatch | salloc).since(v26_05).before(v26_11)},
    {"*_CORE_SPEC", "core-spec", all},
    {"*_CPUS_PER_GPU", "cpus-per-gpu", all},
    {"SLURM_CPUS_PER_TASK", "cpus-per-task", srun.since(v23_11)},
    {"SLURM_CPU_BIND", "cpu-bind", srun},
    {"*_CPU_FREQ_REQ", "cpu-freq", all},
    {"*_DEBUG", "verbose", all},
    {"*_DELAY_BOOT", "delay-boot", all},
    {"SLURM_DEPENDENCY", "dependency", srun},
    {"SLURM_DISABLE_STATUS", "disable-status", srun},
    {"*_DISTRIBUTION", "distribution", sbatch | srun},
    {"SLURM_EPILOG", "epilog", srun},
    {"SBATCH_ERROR", "error", sbatch},
    {"SLURM_EXACT", "exact", srun},
    {"*_EXCLUSIVE", "exclusive", all},
    {"SBATCH_EXPORT", "export", sbatch},
    {"SLURM_EXPORT_ENV", "export", srun},
    {"SLURM_EXTERNAL_LAUNCHER", "external-launcher", srun.since(v23_11)},
    {"SBATCH_GET_USER_ENV", "get-user-env", sbatch},
    {"*_GPUS", "gpus", all},
    {"*_GPUS_PER_NODE", "gpus-per-node", all},
    {"*_GPUS_PER_SOCKET", "gpus-per-socket", all},
    {"*_GPUS_PER_TASK", "gpus-per-task", all},
    {"*_GPU_BIND", "gpu-bind", all},
    {"*_GPU_FREQ", "gpu-freq", all},
    {"*_GRES", "gres", all},
    {"*_GRES_FLAGS", "gres-flags", all},
    {"SLURM_HINT", "hint", sbatch},
    {"*_HINT", "hint", all},
    {"SBATCH_IGNORE_PBS", "ignore-pbs", sbatch},
    {"SALLOC_IMMEDIATE", "immediate", salloc},
    {"SBATCH_INPUT", "input", sbatch},
    {"SLURM_JOB_ID", "jobid", srun},
    {"*_JOB_NAME", "job-name", sbatch | srun},
    {"SLURM_JOB_NUM_NODES", "nodes", srun},
    {"SLURM_KILL_BAD_EXIT", "kill-on-bad-exit", srun},
    {"SALLOC_KILL_CMD", "kill-command", salloc},
    {"SLURM_LABELIO", "label", srun},
    {"*_MEM_BIND", "mem-bind", all},
    {"*_MEM_PER_CPU", "mem-per-cpu", all},
    {"*_MEM_PER_GPU", "mem-per-gpu", all},
    {"*_MEM_PER_NODE", "mem", all},
    {"SLURM_MPI_TYPE", "mpi", srun},
    {"SLURM_NCORES_PER_SOCKET", "cores-per-socket", srun},
    {"*_NETWORK", "network", all},
    {"SALLOC_NO_BELL", "no-bell", salloc},
    {"*_NO_KILL", "no-kill", all},
    {"SBATCH_NO_REQUEUE", "no-requeue", sbatch},
    {"SLURM_NPROCS", "ntasks", srun},
    {"SLURM_NSOCKETS_PER_NODE", "sockets-per-node", srun},
    {"SLURM_NTASKS", "ntasks", srun},
    {"SLURM_NTASKS_PER_CORE", "ntasks-per-core", srun.since(v23_02)},
    {"SLURM_NTASKS_PER_GPU", "ntasks-per-gpu", srun},
    {"SLURM_NTASKS_PER_NODE", "ntasks-per-node", srun},
    {"SLURM_NTASKS_PER_TRES", "ntasks-per-tres", srun},
    {"SLURM_OOM_KILL_STEP", "oom-kill-step", srun.since(v24_11)},
    {"*_OPEN_MODE", "open-mode", sbatch | srun},
    {"SBATCH_OUTPUT", "output", sbatch},
    {"*_OVERCOMMIT", "overcommit", all},
    {"SLURM_OVERLAP", "overlap", srun},
    {"*_PARTITION", "partition", all},
    {"*_POWER", "power", all.before(v24_05)},
    {"*_PROFILE", "profile", all},
    {"SLURM_PROLOG", "prolog", srun},
    {"*_QOS", "qos", all},
    {"SLURM_REMOTE_CWD", "chdir", srun},
    {"SBATCH_REQUEUE", "requeue", sbatch},
    {"*_REQ_SWITCH", "switches", all},
    {"*_RESERVATION", "reservation", all},
    {"SLURM_RESV_PORTS", "resv-ports", srun},
    {"*_RUNTIME", "runtime", (sbatch | salloc).since(v26_11)},
    {"*_SEGMENT_SIZE", "segment", (sbatch | salloc).since(v25_05)},
    {"SLURM_SEND_LIBS", "send-libs", srun},
    {"*_SIGNAL", "signal", all},
    {"*_SPREAD_JOB", "spread-job", all},
    {"*_SPREAD_SEGMENTS", "spread-segments", all.since(v25_11)},
    {"SLURM_SRUN_MULTI", "multi-prog", srun},
    {"SLURM_STDERRMODE", "error", srun},
    {"SLURM_STDINMODE", "input", srun},
    {"SLURM_STDOUTMODE", "output", srun},
    {"SLURM_TASK_EPILOG", "task-epilog", srun},
    {"SLURM_TASK_PROLOG", "task-prolog", srun},
    {"SLURM_THREADS", "threads", srun},
    {"*_THREADS_PER_CORE", "threads-per-core", all},
    {"*_THREAD_SPEC", "thread-spec", all},
    {"*_TIMELIMIT", "time", all},
    {"*_TRES_BIND", "tres-bind", all.since(v23_11)},
    {"*_TRES_PER_TASK", "tres-per-task", all.since(v23_02)},
    {"SLURM_UNBUFFEREDIO", "unbuffered", srun},
    {"*_USE_MIN_NODES", "use-min-nodes", all},
    {"*_WAIT", "wait", sbatch | srun},
    {"*_WAIT_ALL_NODES", "wait-all-nodes", sbatch | salloc},
    {"*_WCKEY", "wckey", all},
    {"SLURM_WORKING_DIR", "chdir", srun},
    {"SLURM_CLUSTERS", "clusters", sbatch | salloc},
    {"SLURM_HINT", "hint", salloc},
    {"SRUN_EXPORT_ENV", "export", srun},
    {"SLURMD_DEBUG", "slurmd-debug", srun},
    {"SRUN_CONTAINER", "container", srun},
    {"SRUN_CONTAINER_ID", "container-id", srun.since(v23_02)},
    {"SRUN_CONTAINER_TYPE", "container-type", srun.since(v26_05).before(v26_11)},
    {"SRUN_RUNTIME", "runtime", srun.since(v26_11)},
    {"SRUN_ERROR", "error", srun.since(v23_02)},
    {"SRUN_INPUT", "input", srun.since(v23_02)},
    {"SRUN_OUTPUT", "output", srun.since(v23_02)},
    {"SRUN_SEGMENT_SIZE", "segment", srun.since(v25_05)},
    {"SRUN_CPUS_PER_TASK", "cpus-per-task", srun.before(v23_11)},
});

// The rows of one command, with their names written out.
// NOLINTBEGIN(modernize-avoid-c-style-cast): it takes the template's argument for a cast.
template <Command command>
constexpr auto variables = [] {
  constexpr auto is_read = [](const Variable& row) { return row.availability.has(command); };
  constexpr std::array prefixes{"SBATCH", "SALLOC", "SLURM"};
  std::array<Variable, static_cast<std::size_t>(std::ranges::count_if(rows, is_read))> own;
  std::ranges::copy_if(rows, own.begin(), is_read);
  for (Variable& row : own) {
    if (const std::string_view name = row.name.view(); name.starts_with('*'))
      row.name = InlineName(prefixes.at(static_cast<std::size_t>(command)), name.substr(1));
  }
  return own;
}();
// NOLINTEND(modernize-avoid-c-style-cast)

}  // namespace variable_rows
}  // namespace

std::span<const Variable> all_variables(Command command) {
  if (command == Command::sbatch) return variable_rows::variables<Command::sbatch>;
  if (command == Command::salloc) return variable_rows::variables<Command::salloc>;
  return variable_rows::variables<Command::srun>;
}

std::vector<std::string_view> variables_of(const Option& option, Command command, Release release) {
  std::vector<std::string_view> names;
  for (const Variable& variable : all_variables(command)) {
    if (variable.option.view() == option.name && variable.availability.holds(command, release)) {
      names.push_back(variable.name.view());
    }
  }
  return names;
}

}  // namespace spolicy
