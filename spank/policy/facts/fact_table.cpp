// The table of facts. A new fact is one row here and one line in site-policy.toml(5).
#include <array>

#include "parser/values/constraint.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/facts/job.hpp"

namespace spolicy {
namespace {

using Read = std::optional<Value>;

template <auto compute>
Read computed(const Request& request) {
  return compute(request);
}

template <auto count>
Read counted(Job& job, std::string_view key) {
  return count(job.request(), job.current, key);
}

template <auto count>
Read of_array(Job& job, std::string_view /*key*/) {
  return count(job.current.text("array").value_or(""));
}

template <auto read>
Read plain(Job& job, std::string_view /*key*/) {
  return read(job);
}

Read partition_fact(Job& job) { return job.partition(); }

Read account_fact(Job& job) {
  if (auto account = job.option("account")) return account;
  return job.ask(Question::default_account);
}

Read qos_fact(Job& job) {
  if (auto qos = job.option("qos")) return qos;
  return job.ask(Question::default_qos);
}

Read features_fact(Job& job) { return feature_names(job.current.text("constraint").value_or("")); }

Read command_fact(Job& job) {
  if (job.evaluation.gate.before != nullptr) return std::string("update");
  return std::string(to_text(job.evaluation.submission.command));
}

Read interactive_fact(Job& job) { return job.evaluation.submission.command != Command::sbatch; }
Read component_fact(Job& job) { return static_cast<Count>(job.index); }
Read components_fact(Job& job) {
  return static_cast<Count>(job.evaluation.submission.components.size());
}

Read changed_fact(Job& job) {
  const auto& changed = job.evaluation.changed;
  return job.index < changed.size() ? changed[job.index] : List{};
}

Read workdir_fact(Job& job) {
  const auto chdir = job.current.text("chdir").value_or("");
  if (chdir.starts_with('/')) return normal_path(chdir);
  auto here = job.ask(Question::workdir);
  if (!here || chdir.empty()) return here;
  return normal_path(to_text(*here) + "/" + std::string(chdir));
}

Read argv_fact(Job& job) { return job.evaluation.submission.argv; }
Read script_args_fact(Job& job) { return job.evaluation.submission.script_args; }
Read script_fact(Job& job) {
  if (const auto& script = job.evaluation.submission.script) return script->text;
  return job.option("wrap");
}

#define GPU_OPTIONS \
  "gres gpus-per-node gpus gpus-per-task gpus-per-socket tres-per-task ntasks-per-gpu"
#define TASK_OPTIONS "ntasks ntasks-per-node ntasks-per-gpu nodes nodelist"
#define CPU_OPTIONS "cpus-per-task cpus-per-gpu mincpus exclusive " TASK_OPTIONS

// clang-format off
constexpr auto fact_rows = std::to_array<FactRow>({
    {"time", Type::time, "--time", "time", computed<time_limit>},
    {"partition", Type::text, "--partition", "partition reservation", plain<partition_fact>},
    {"account", Type::text, "--account", "account", plain<account_fact>},
    {"qos", Type::text, "--qos", "qos", plain<qos_fact>},

    {"nodes", Type::count, "the number of nodes", "nodes nodelist nodefile ntasks ntasks-per-node", computed<nodes>},
    {"ntasks", Type::count, "the number of tasks", TASK_OPTIONS, computed<ntasks>},
    {"cpus", Type::count, "the number of CPUs", CPU_OPTIONS, computed<cpus>},
    {"cpus_per_node", Type::count, "the number of CPUs per node", CPU_OPTIONS, computed<cpus_per_node>},
    {"cpus_per_gpu", Type::count, "the number of CPUs per GPU", "cpus-per-gpu " CPU_OPTIONS " " GPU_OPTIONS, computed<cpus_per_gpu>},
    {"mem", Type::size, "the memory per node", "mem mem-per-cpu mem-per-gpu", computed<mem_per_node>},
    {"mem_per_cpu", Type::size, "the memory per CPU", "mem-per-cpu mem mem-per-gpu", computed<mem_per_cpu>},
    {"mem_per_gpu", Type::size, "the memory per GPU", "mem-per-gpu mem mem-per-cpu", computed<mem_per_gpu>},
    {"gpus", Type::count, "the number of GPUs", "gpus " GPU_OPTIONS, computed<gpus>},
    {"gpus_per_node", Type::count, "the number of GPUs per node", "gpus-per-node " GPU_OPTIONS, computed<gpus_per_node>},
    {"gpu_types", Type::list, "the GPU type", GPU_OPTIONS, computed<gpu_types>},
    {"untyped_gpus", Type::count, "the number of GPUs without a type", GPU_OPTIONS, computed<untyped_gpus>},
    {"array_size", Type::count, "the number of array tasks", "array", of_array<array_size>},
    {"array_throttle", Type::count, "the number of array tasks running at once", "array", of_array<array_throttle>},
    {"features", Type::list, "the feature", "constraint", plain<features_fact>},
    {"gres.", Type::count, "the count of the GRES", "gres", counted<gres_count>},
    {"licenses.", Type::count, "the count of the licence", "licenses", counted<license_count>},

    {"command", Type::text, "the command", "", plain<command_fact>},
    {"interactive", Type::flag, "an interactive job", "", plain<interactive_fact>},
    {"in_job", Type::flag, "a submission from inside a job", "", Question::in_job},
    {"component", Type::count, "the component's index", "", plain<component_fact>},
    {"components", Type::count, "the number of components", "", plain<components_fact>},
    {"changed", Type::list, "the changed fact", "", plain<changed_fact>},

    {"user", Type::text, "the user", "", Question::user},
    {"uid", Type::count, "the user id", "", Question::uid},
    {"groups", Type::list, "the user's group", "", Question::groups},
    {"host", Type::text, "the submitting host", "", Question::host},
    {"os", Type::text, "the submitting host's system", "", Question::os},
    {"workdir", Type::text, "the working directory", "chdir", plain<workdir_fact>},
    {"today", Type::date, "the date", "", Question::today},
    {"env.", Type::text, "the variable", "", Question::env},

    {"argv", Type::list, "a word of the command line", "", plain<argv_fact>},
    {"script", Type::text, "the script", "", plain<script_fact>},
    {"script_args", Type::list, "an argument of the script", "", plain<script_args_fact>},

    {"partition_info.max_time", Type::time, "the partition's time limit", "", Question::max_time},
    {"partition_info.default_time", Type::time, "the partition's default time", "", Question::default_time},
    {"partition_info.max_nodes", Type::count, "the partition's limit on nodes", "", Question::max_nodes},
    {"partition_info.def_mem_per_cpu", Type::size, "the partition's default memory per CPU", "", Question::def_mem_per_cpu},
    {"partition_info.def_mem_per_node", Type::size, "the partition's default memory per node", "", Question::def_mem_per_node},
    {"partition_info.def_mem_per_gpu", Type::size, "the partition's default memory per GPU", "", Question::def_mem_per_gpu},
    {"partition_info.def_cpus_per_gpu", Type::count, "the partition's default CPUs per GPU", "", Question::def_cpus_per_gpu},
    {"partition_info.cpus_per_node", Type::count, "the partition's CPUs per node", "", Question::cpus_per_node},
    {"partition_info.mem_per_node", Type::size, "the partition's memory per node", "", Question::mem_per_node},
    {"partition_info.allow_qos", Type::list, "a QOS that the partition allows", "", Question::allow_qos},
    {"partition_info.allow_accounts", Type::list, "an account that the partition allows", "", Question::allow_accounts},
    {"submit_node.extra", Type::text, "the submitting node's extra", "", Question::node_extra},
    {"submit_node.extra.", Type::text, "the submitting node's extra", "", Question::node_extra_key},
    {"submit_node.features", Type::list, "the submitting node's feature", "", Question::node_features},
});
// clang-format on

#undef GPU_OPTIONS
#undef TASK_OPTIONS
#undef CPU_OPTIONS

}  // namespace

std::span<const FactRow> all_facts() { return fact_rows; }

}  // namespace spolicy
