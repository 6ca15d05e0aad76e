// Every way in which Slurm's releases differ, as far as this program must know. Code asks by name:
//
//   if (by_release::exclusive_takes_topo(release)) ...
//
// For a new release, check each row here, and then raise latest_known. Only the tables in
// option_table.cpp, variable_table.cpp and exclusive_options.cpp state releases of their own.
#pragma once

#include "parser/model/release.hpp"

namespace spolicy::by_release {

struct Releases {
  Release first{0, 0};
  Release end{100, 0};  // The first that is left out.

  constexpr bool operator()(Release release) const { return release >= first && release < end; }
};

constexpr Releases since(Release first) { return {.first = first}; }
constexpr Releases before(Release end) { return {.end = end}; }
constexpr Releases between(Release first, Release end) { return {first, end}; }
constexpr Releases after(Release last) { return since({last.year, last.month + 1}); }

// ---- What this program knows ----

// It may accept more, so the parser skips most of its checks.
inline constexpr Releases is_unknown = after(latest_known);
// A site's table or fact cannot take the name of an option that these releases added.
inline constexpr Releases option_names_are_reserved = before(v26_11);

// ---- The values that the commands take ----

// A count must be below 2^31.
inline constexpr Releases counts_fit_an_int = since(v23_02);
// --nodes takes a list of sizes, such as 1,4,8.
inline constexpr Releases nodes_takes_list = since(v23_02);
// The sizes in such a list must be below 16384.
inline constexpr Releases node_list_sizes_are_limited = since(v24_11);
// The command leaves "[[" in a host list for the controller to refuse.
inline constexpr Releases host_list_takes_double_bracket = since(v23_02);
// The same for a "[" that is never closed.
inline constexpr Releases host_list_takes_open_bracket = before(v24_05);
// --signal knows these two names.
inline constexpr Releases signal_takes_chld_and_pipe = since(v23_11);
// salloc and srun take "B:" in --signal, as sbatch does.
inline constexpr Releases signal_takes_b_everywhere = since(v25_05);
// --gres-flags takes a list, and more than the two flags for binding.
inline constexpr Releases gres_flags_takes_list = since(v23_11);
// --exclusive=topo.
inline constexpr Releases exclusive_takes_topo = since(v24_05);
// --exclusive=allocation.
inline constexpr Releases exclusive_takes_allocation = since(v26_05);
// The only value of --requeue is "expedite".
inline constexpr Releases requeue_checks_value = since(v26_05);
// "elevenses" is a time of day.
inline constexpr Releases dates_take_elevenses = since(v24_05);
// --cpu-freq takes no text after a number. Its UserSpace governor takes one frequency, and no
// range.
inline constexpr Releases cpu_freq_is_strict = since(v23_11);
// --mem-bind takes "sort" and "nosort".
inline constexpr Releases mem_bind_takes_sort = before(v25_11);
// --gpu-bind reads only the first letter of "closest" and "none".
inline constexpr Releases gpu_bind_takes_initials = before(v23_02);
// --gpu-bind has the syntax of --tres-bind: "+" ends it, and it takes "map:" and "mask:".
inline constexpr Releases gpu_bind_is_tres_bind = since(v23_11);
// --tres-per-task refuses a resource that no task can have, such as "mem".
inline constexpr Releases tres_per_task_checks_names = since(v23_11);
// --tres-per-task takes "cpu=2" beside "cpu:2", and the commands write it so.
inline constexpr Releases tres_per_task_uses_equals = since(v24_05);
// The command reads the CPUs there as it reads a GRES: in lower case, and with a suffix.
inline constexpr Releases command_parses_cpus_as_tres = since(v25_05);
// Slurm fills in %b in the name of a log.
inline constexpr Releases log_names_take_b = since(v24_11);
// The same for %r and %S.
inline constexpr Releases log_names_take_r_and_s = since(v25_11);

// ---- How the commands read a job ----

// In a directive, a backslash keeps a space in its word.
inline constexpr Releases directives_escape_space = since(v24_05);
// #PBS takes the last two options of its table.
inline constexpr Releases pbs_has_later_options = since(v23_02);
// sbatch reads $SBATCH_DEBUG before the script.
inline constexpr Releases sbatch_debug_is_read_early = since(v23_02);
// A later --mail-type adds to an earlier one, and does not replace it.
inline constexpr Releases mail_types_add_up = before(v25_05);
// srun gives one component's --network to the next, as $SLURM_NETWORK.
inline constexpr Releases srun_passes_network_on = since(v24_05);
// sbatch --external submits a batch job with no script.
inline constexpr Releases has_external_jobs = since(v25_05);
// Only the first component can be --external, and it takes no --wrap.
inline constexpr Releases external_is_strict = since(v26_05);
// --cores-per-socket and --sockets-per-node exclude --hint.
inline constexpr Releases cores_and_sockets_override_hint = since(v25_11);
// Even --cpu-bind=verbose overrides a --hint from the environment.
inline constexpr Releases any_cpu_bind_overrides_hint = before(v23_11);
// The commands copy --cpus-per-task and --gpus-per-task into --tres-per-task.
inline constexpr Releases tres_per_task_repeats_options = since(v23_11);
// The variables for --gpus-per-task and --tres-per-task are compared.
inline constexpr Releases gpus_per_task_variables_must_agree = between(v23_11, v25_05);
// By mistake, that check reads --cpus-per-task.
inline constexpr Releases compares_gpus_with_cpus = between(v24_05, v25_05);
// The commands keep --gpus-per-task in the field of --tres-per-task.
inline constexpr Releases gpus_per_task_shares_field = between(v23_11, v24_05);
// Slurm's function to reset --ntasks leaves a part of it set.
inline constexpr Releases ntasks_needs_own_reset = between(v24_05, v25_05);
// --ntasks-per-core must not be above --threads-per-core.
inline constexpr Releases checks_tasks_per_core = since(v23_02);
// --distribution=arbitrary takes no --nodes.
inline constexpr Releases arbitrary_excludes_nodes = since(v23_11);
// The command compares --segment with --nodes.
inline constexpr Releases checks_segment = since(v26_05);
// With no --export, the job gets none of the variables in --export-file.
inline constexpr Releases loses_export_file = since(v26_05);

// ---- Tasks, CPUs and nodes ----

// --nodelist may name more hosts than --nodes asks for.
inline constexpr Releases chooses_among_listed_hosts = since(v23_02);
// sbatch and salloc work out the tasks from --ntasks-per-node, as srun does.
inline constexpr Releases every_command_counts_tasks = before(v23_02);
// The command works out the nodes from --ntasks and --ntasks-per-node.
inline constexpr Releases command_counts_nodes = since(v23_02);
// srun counts tasks by sockets, cores and threads even beside --ntasks-per-node.
inline constexpr Releases srun_counts_tasks_by_topology_first = before(v23_11);
// srun drops a --ntasks-per-node that does not fit --ntasks and --nodes.
inline constexpr Releases srun_drops_tasks_per_node = before(v24_05);
// The command adds --cpus-per-gpu to the CPUs that it asks for, even under --overcommit.
inline constexpr Releases command_counts_cpus_of_gpus = since(v24_05);
// A job with GPUs asks for --cpus-per-task for each task, even under --overcommit.
inline constexpr Releases command_counts_cpus_of_gpu_tasks = since(v25_05);
// Slurm allocates min_cpus even to a job that gives a number of tasks.
inline constexpr Releases min_cpus_holds_beside_tasks = before(v24_11);
// A job with --gpus and --cpus-per-gpu gets no more CPUs than those, whatever its tasks.
inline constexpr Releases cpus_per_gpu_bounds_tasks = since(v23_02);
// With --ntasks-per-gpu and --cpus-per-task, a job gets too few CPUs for its own step.
inline constexpr Releases tasks_per_gpu_breaks_steps = before(v25_05);

// ---- What the commands send ----

// A list of TRES has "gres/gpu", and no longer "gres:gpu".
inline constexpr Releases gres_prefix_has_slash = since(v23_11);
// The option exists, so its field may come from it or from --gpus-per-task.
inline constexpr Releases has_tres_per_task = since(v23_02);
// --resources and --licenses share one field.
inline constexpr Releases resources_are_sent_as_licenses = since(v25_11);
// salloc and srun send their whole program. Before, only srun sent its first word.
inline constexpr Releases interactive_jobs_send_argv = since(v23_02);
// sbatch puts $SLURM_NETWORK in the job's environment.
inline constexpr Releases sbatch_exports_network = between(v24_05, v24_11);
// The same for $SLURM_JOB_NAME.
inline constexpr Releases sbatch_exports_job_name = before(v24_11);

// ---- The daemons ----

// slurmctld takes blanks and a sign before the count of a GRES.
inline constexpr Releases gres_counts_take_a_sign = before(v23_11);
// It takes "gpu=2" beside "gpu:2", and stops at an element that has no name.
inline constexpr Releases controller_reads_tres_from_right = since(v23_11);
// It asks for a node each time that the job's host list names one, unless the job gives a number.
inline constexpr Releases counts_repeated_hosts = before(v24_05);
// A relative Include starts beside the file that has it, and not beside slurm.conf.
inline constexpr Releases include_starts_at_including_file = before(v23_02);
// slurmstepd makes the folder of --output and --error.
inline constexpr Releases makes_folders_for_logs = since(v23_02);
// An account in a partition's AllowAccounts or DenyAccounts stands for those below it too.
inline constexpr Releases account_lists_cover_children = since(v23_02);
// Limits count an exclusive job's GPUs on all its nodes, and of all types.
inline constexpr Releases limits_count_all_gpus_of_whole_nodes = since(v24_05);

// gres.conf takes Flags=explicit, so an exclusive job may not get its nodes' GRES.
inline constexpr Releases gres_can_be_explicit = since(v23_02);
// scontrol update adds to a job's GRES, or sets their counts. Only an empty text clears them.
inline constexpr Releases update_merges_gres = before(v23_02);
// scontrol update lowers a job's CPUs together with its tasks.
inline constexpr Releases update_of_tasks_resets_cpus = since(v23_02);
// scontrol update NumNodes=2 sends that as the maximum too.
inline constexpr Releases update_of_nodes_sends_maximum = since(v23_02);
// scontrol update QOS=... sets the job's time to that QOS's MaxWall, or to UNLIMITED if it has
// none. This is so from 25.05.6 on, and from 25.11.1 to 25.11.4.
inline constexpr Releases update_of_qos_may_reset_time = between(v25_05, v26_05);

// ---- job_submit.lua ----

// slurmctld refuses a job on which the script raises an error.
inline constexpr Releases lua_error_refuses_job = since(v26_05);
// job_desc has mcs_label.
inline constexpr Releases lua_has_mcs_label = since(v23_11);
// job_desc has power_flags.
inline constexpr Releases lua_has_power_flags = before(v24_05);
// job_desc has assoc_qos.
inline constexpr Releases lua_has_assoc_qos = since(v24_11);
// slurm.get_qos_priority exists.
inline constexpr Releases lua_has_qos_priority = since(v24_11);
// job_desc has segment_size.
inline constexpr Releases lua_has_segment_size = since(v25_11);
// job_desc has core_spec and thread_spec.
inline constexpr Releases lua_has_core_spec = since(v26_05);

// ---- cli_filter.lua ----

// A --time that is not given reads as nil. Before, it read as some thousands of years.
inline constexpr Releases cli_filter_time_may_be_nil = since(v23_11);
// --pty has a value, and so reads as nil if it is not given.
inline constexpr Releases cli_filter_pty_is_text = since(v23_02);
// --uid reads as the user's own id if it is not given.
inline constexpr Releases cli_filter_shows_uid = before(v23_02);

// These decide which of slurm.h's names are compiled, so they are for #if.

// The table `slurm` has every error of slurm_errno.h, and not only a few.
#define SLURM_LUA_NAMES_EVERY_ERROR (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 2, 0))
// It has the flags for sharing a GRES between tasks.
#define SLURM_LUA_HAS_GRES_SHARING (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 11, 0))
// It has STEPMGR_ENABLED.
#define SLURM_LUA_HAS_STEPMGR (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(24, 5, 0))
// It has the flags for segments, and EXPEDITED_REQUEUE.
#define SLURM_LUA_HAS_SEGMENTS (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0))

}  // namespace spolicy::by_release

// node_info_t has alloc_cpus and alloc_memory. Before, slurm_get_select_nodeinfo gave them.
#define SLURM_NODE_HAS_ITS_USAGE (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 5, 0))
