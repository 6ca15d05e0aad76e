#include "spank/job_desc/parent_variables.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "parser/conflicts/exclusive_options.hpp"
#include "parser/options/option_queries.hpp"
#include "parser/options/variable_table.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"

namespace spolicy {
namespace {

enum class VariableKind : std::uint8_t {
  other,
  // It sizes a step. A step's size is a product of several of these, so a change to one option can
  // make any of them too large.
  size,
  // Users also set it themselves, in a profile or a job script, and Slurm then leaves it alone.
  personal,
};

// Lists are separated by spaces.
struct ExportedOption {
  std::string_view option;
  std::string_view variables;  // The others count only if the first is set.
  VariableKind kind = VariableKind::other;
  std::string_view also_set_by;  // Other options that can make Slurm export the variables.
  std::string_view prefix;       // What stands before the option's value in the first variable.
};

// With no memory option, a job exports the default of its partition, which may depend on its GPUs.
constexpr std::string_view memory_options =
    "mem mem-per-cpu mem-per-gpu partition reservation clusters " GRES_OPTIONS;
constexpr std::string_view thread_options = "hint threads-per-core extra-node-info";
// They change a job's size, but have no variable of the kind `size`.
constexpr std::string_view other_size_options =
    "nodes nodelist nodefile gres mincpus exclusive oversubscribe overcommit hint extra-node-info "
    "sockets-per-node cores-per-socket core-spec thread-spec";

// tests/cluster/plugin/test_nested_jobs.py names any variable that this table lacks.
constexpr auto exported_options = std::to_array<ExportedOption>({
    {"mem", "SLURM_MEM_PER_NODE", VariableKind::size, memory_options},
    {"mem-per-cpu", "SLURM_MEM_PER_CPU", VariableKind::size, memory_options},
    {"mem-per-gpu", "SLURM_MEM_PER_GPU", VariableKind::size, memory_options},
    {"ntasks", "SLURM_NTASKS SLURM_NPROCS", VariableKind::size,
     "nodes nodelist nodefile ntasks-per-node ntasks-per-gpu ntasks-per-tres gpus-per-task "
     "overcommit hint extra-node-info sockets-per-node cores-per-socket threads-per-core"},
    {"ntasks-per-node", "SLURM_NTASKS_PER_NODE", VariableKind::size},
    {"ntasks-per-socket", "SLURM_NTASKS_PER_SOCKET", VariableKind::size},
    {"ntasks-per-core", "SLURM_NTASKS_PER_CORE", VariableKind::size, thread_options},
    {"ntasks-per-gpu", "SLURM_NTASKS_PER_GPU", VariableKind::size, "ntasks-per-tres"},
    {"ntasks-per-tres", "SLURM_NTASKS_PER_TRES", VariableKind::size, "ntasks-per-gpu"},
    {"threads-per-core", "SLURM_THREADS_PER_CORE", VariableKind::size, thread_options},
    {"cpus-per-task", "SLURM_CPUS_PER_TASK", VariableKind::size, "tres-per-task cpus-per-gpu"},
    {"cpus-per-gpu", "SLURM_CPUS_PER_GPU", VariableKind::size},
    {"gpus", "SLURM_GPUS", VariableKind::size},
    {"gpus-per-node", "SLURM_GPUS_PER_NODE", VariableKind::size},
    {"gpus-per-socket", "SLURM_GPUS_PER_SOCKET", VariableKind::size},
    {"gpus-per-task", "SLURM_GPUS_PER_TASK", VariableKind::size},
    {"tres-per-task", "SLURM_TRES_PER_TASK", VariableKind::size},
    {"cpus-per-task", "SLURM_TRES_PER_TASK", VariableKind::other, "", "cpu="},
    {"gpus-per-task", "SLURM_TRES_PER_TASK", VariableKind::other, "", "gres/gpu="},
    {"cpus-per-task", "SLURM_TRES_PER_TASK", VariableKind::other, "", "cpu:"},  // In 23.11.
    {"gpus-per-task", "SLURM_TRES_PER_TASK", VariableKind::other, "", "gres/gpu:"},
    {"gpu-bind", "SLURM_GPU_BIND", VariableKind::other, "gpus-per-task"},
    {"tres-bind", "SLURM_TRES_BIND", VariableKind::other, "tres-per-task"},
    {"gpu-bind", "SLURM_TRES_BIND", VariableKind::other, "", "gres/gpu:"},
    {"gpus-per-task", "SLURM_TRES_BIND", VariableKind::other, "", "gres/gpu:per_task:"},
    {"cpu-bind", "SLURM_CPU_BIND_TYPE SLURM_CPU_BIND SLURM_CPU_BIND_LIST SLURM_CPU_BIND_VERBOSE",
     VariableKind::other,
     "hint threads-per-core extra-node-info ntasks-per-core ntasks-per-socket"},
    {"mem-bind",
     "SLURM_MEM_BIND SLURM_MEM_BIND_LIST SLURM_MEM_BIND_PREFER SLURM_MEM_BIND_SORT "
     "SLURM_MEM_BIND_TYPE SLURM_MEM_BIND_VERBOSE"},
    {"nodes", "SLURM_JOB_NUM_NODES SLURM_NNODES"},
    {"acctg-freq", "SLURM_ACCTG_FREQ"},
    {"container", "SLURM_CONTAINER"},
    {"container-id", "SLURM_CONTAINER_ID"},
    {"container-type", "SLURM_CONTAINER_TYPE"},
    {"cpu-freq", "SLURM_CPU_FREQ_REQ"},
    {"distribution", "SLURM_DISTRIBUTION"},
    {"get-user-env", "SLURM_GET_USER_ENV", VariableKind::other, "export"},
    {"gpu-freq", "SLURM_GPU_FREQ"},
    {"label", "SLURM_LABELIO"},
    {"network", "SLURM_NETWORK"},
    {"oom-kill-step", "SLURM_OOM_KILL_STEP"},
    {"open-mode", "SLURM_OPEN_MODE"},
    {"overcommit", "SLURM_OVERCOMMIT"},
    {"profile", "SLURM_PROFILE"},
    {"runtime", "SLURM_RUNTIME"},
    {"export", "SLURM_EXPORT_ENV", VariableKind::personal},
    {"hint", "SLURM_HINT", VariableKind::personal},
    {"mpi", "SLURM_MPI_TYPE", VariableKind::personal},
});

// The names of the row's variables that are set. A heterogeneous job exports each with a suffix for
// its component too, and srun reads those as well.
std::vector<std::string> variables_set(const ExportedOption& row, const Environment& environment) {
  std::vector<std::string> names;
  bool has_first = false;
  for (const std::string_view entry : environment.entries) {
    const std::string_view name = entry.substr(0, entry.find('='));
    const std::string_view stem =
        name.substr(0, std::min(name.find("_HET_GROUP_"), name.find("_PACK_GROUP_")));
    if (!has_part(row.variables, stem) || !has_word(row.variables, stem)) continue;
    has_first = has_first || stem == row.variables.substr(0, row.variables.find(' '));
    names.emplace_back(name);
  }
  return has_first ? names : std::vector<std::string>{};
}

std::optional<GivenOption> option_in_variable(const ExportedOption& row, const NewJob& job) {
  const auto value = job.environment.get(split(row.variables, ' ').front());
  if (!value || !value->starts_with(row.prefix)) return std::nullopt;
  return GivenOption{std::string(row.option),
                     std::string(value->substr(row.prefix.size())),
                     {Origin::Kind::environment}};
}

bool is_read_by(const NewJob& job, const ExportedOption& row) {
  return std::ranges::any_of(all_variables(job.command), [&](const Variable& variable) {
    const std::string_view name = variable.name.view();
    return variable.availability.holds(job.command, job.release) && has_part(row.variables, name) &&
           has_word(row.variables, name);
  });
}

bool can_export(std::string_view option, const ExportedOption& row) {
  return option == row.option || has_word(row.also_set_by, option);
}

// Whether the variable holds the very value that the edit sets.
bool holds_value_of(const Edit& edit, const ExportedOption& row, const NewJob& job) {
  if (edit.option != row.option) return false;
  const auto constant = constant_value(edit);
  const auto exported = option_in_variable(row, job);
  return constant && exported && same_value(*exported, {edit.option, constant});
}

// Memory is left out, since a step's memory follows its size and never the other way round.
bool changes_size(std::string_view option) {
  return has_word(other_size_options, option) ||
         std::ranges::any_of(exported_options, [option](const ExportedOption& row) {
           return row.option == option && row.kind == VariableKind::size &&
                  row.also_set_by != memory_options;
         });
}

// Whether srun would refuse the row's variable beside the one that the job exports for the rewrite.
bool is_refused_beside(const Rewrite& rewrite, const ExportedOption& row, const NewJob& job) {
  const auto inherited = option_in_variable(row, job);
  if (!inherited || rewrite.change == Change::unset || rewrite.option == row.option ||
      std::ranges::count(exported_options, rewrite.option, &ExportedOption::option) == 0) {
    return false;
  }
  const Component step{{*inherited, {rewrite.option, rewrite.value, {Origin::Kind::environment}}}};
  return find_exclusion(step, step, Command::srun, job.release).has_value();
}

// Outside a job, every variable is the user's own, and goes only if no step could run with it.
bool may_not_suit(const Rewrite& rewrite, const ExportedOption& row, const NewJob& job,
                  bool nested) {
  if (!rewrite.applied) return false;
  if (is_read_by(job, row)) return nested && rewrite.option == row.option && row.prefix.empty();
  if (!nested || row.kind == VariableKind::personal) return is_refused_beside(rewrite, row, job);
  return can_export(rewrite.option, row) ||
         (row.kind == VariableKind::size && changes_size(rewrite.option));
}

// The variables of each row for which `is_unwanted` holds.
List variables_of_rows(const NewJob& job, const auto& is_unwanted) {
  List unwanted;
  for (const ExportedOption& row : exported_options) {
    const auto names = variables_set(row, job.environment);
    if (!names.empty() && is_unwanted(row))
      unwanted.insert(unwanted.end(), names.begin(), names.end());
  }
  return unwanted;
}

}  // namespace

// To make srun ask for a new job, users remove SLURM_JOB_ID and often leave the other variables.
bool has_parent_job(const Environment& environment) {
  return std::ranges::any_of(std::array{"SLURM_JOB_ID", "SLURM_JOBID", "SLURM_JOB_NODELIST"},
                             [&](const char* name) { return environment.get(name).has_value(); });
}

// Nothing marks a variable as a rewrite's, because a rewritten job has the environment that typing
// would give it. A variable that only the new job's steps would read describes the wrong job
// anyway, so it can go on suspicion. Any other may be the user's choice, and must match a rule.
List variables_from_rewrites(const Policy& policy, const NewJob& job,
                             const std::function<bool(const Edit&)>& is_made) {
  if (policy.settings.mode != Mode::enforce || !has_parent_job(job.environment)) return {};
  std::vector<const Edit*> edits;
  for (const std::size_t index : policy.rewrites) {
    const Rule& rule = policy.rules[index];
    for (const Edit& edit : rule.edits) {
      // A cap exports no variable that the job would not have had anyway.
      if (rule.level != Level::audit && edit.verb != Edit::Verb::cap && is_made(edit))
        edits.push_back(&edit);
    }
  }
  return variables_of_rows(job, [&](const ExportedOption& row) {
    const bool may_be_chosen = row.kind == VariableKind::personal || is_read_by(job, row);
    return std::ranges::any_of(edits, [&](const Edit* edit) {
      return may_be_chosen ? holds_value_of(*edit, row, job) : can_export(edit->option, row);
    });
  });
}

List variables_against_rewrites(const Decision& decision, const NewJob& job) {
  const bool nested = has_parent_job(job.environment);
  return variables_of_rows(job, [&](const ExportedOption& row) {
    return std::ranges::any_of(decision.rewrites, [&](const Rewrite& rewrite) {
      return may_not_suit(rewrite, row, job, nested);
    });
  });
}

}  // namespace spolicy
