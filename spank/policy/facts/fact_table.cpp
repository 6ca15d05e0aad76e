// A new fact is one row here, and one line in site-policy.toml(5).
#include "spank/policy/facts/fact_table.hpp"
#include "parser/values/resources.hpp"

#include <array>
#include <cstdint>
#include <type_traits>

#include "parser/values/constraint.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/facts/cluster_facts.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/job.hpp"
#include "spank/policy/facts/usage_facts.hpp"

namespace spolicy {
namespace {

// The sources.

Answer answer_for(Value value) { return value; }
Answer answer_for(const AccessList& list) {
  return list.allowed.empty() ? Answer(Absent{}) : Value(list.allowed);
}
template <class Held>
Answer answer_for(const std::optional<Held>& value) {
  return value ? Answer(Value(*value)) : Absent{};
}

template <auto compute>
constexpr FactSource computed{
    [](Job& job, std::string_view) -> std::optional<Value> { return compute(job.request()); }};

template <auto count>
constexpr FactSource counted{[](Job& job, std::string_view key) -> std::optional<Value> {
  return count(job.request(), job.current, key);
}};

template <auto count>
constexpr FactSource of_array{[](Job& job, std::string_view) -> std::optional<Value> {
  return count(job.current.text("array").value_or(""));
}};

template <auto count>
constexpr FactSource in_hours{
    [](Job& job, std::string_view) { return hours_of(job, count(job.request())); }};

template <auto read>
constexpr FactSource of_job{
    [](Job& job, std::string_view) -> std::optional<Value> { return read(job); }};

template <auto read>
constexpr FactSource with_default(Question question) {
  return {of_job<read>.read, question};
}

// `read` is a member of Partition, or a function of the cluster and the partition.
template <auto read>
constexpr FactSource setting(Question question = Question::other_of_partition) {
  return {.question = question, .of_partition = [](Cluster& cluster, const Partition& partition) {
            if constexpr (std::is_member_pointer_v<decltype(read)>) {
              return answer_for(partition.*read);
            } else {
              return answer_for(read(cluster, partition));
            }
          }};
}

constexpr FactSource of_cluster(std::optional<Value> (*read)(Job&, Cluster&),
                                Question question = Question::other_of_cluster) {
  return {.question = question, .of_records = read};
}

template <std::size_t size>
constexpr auto with_numbered_questions(std::array<FactRow, size> rows) {
  for (const Question first : {Question::other_of_partition, Question::other_of_cluster}) {
    auto next = static_cast<std::uint8_t>(first);
    for (FactRow& row : rows) {
      if (row.source.question == first) row.source.question = static_cast<Question>(next++);
    }
  }
  return rows;
}

constexpr FactSource asked(Question question) { return {nullptr, question}; }

std::optional<Value> read_partition(Job& job) { return job.partition(); }

std::optional<Value> read_account(Job& job) {
  if (auto account = job.option("account")) return account;
  return job.user_default(Question::default_account, read_default_account);
}

std::optional<Value> read_qos(Job& job) {
  if (auto qos = job.option("qos")) return qos;
  return job.user_default(Question::default_qos, read_default_qos);
}

std::optional<Value> read_script(Job& job) {
  if (const auto& script = job.evaluation.submission.script) return script->text;
  return job.option("wrap");
}

std::optional<Value> read_variable(Job& job, std::string_view name) {
  const auto changed = job.current.variables.find(name);
  if (changed == job.current.variables.end()) return job.ask(Question::env, name);
  return changed->second;
}

template <bool per_cpu>
std::optional<Mebibytes> default_memory(Cluster& /*cluster*/, const Partition& partition) {
  const auto& memory = partition.default_memory;
  return memory && memory->per_cpu == per_cpu ? std::optional(memory->size) : std::nullopt;
}

Count fewest_cpus(Cluster& cluster, const Partition& partition) {
  return cluster.node_sizes(partition).smallest.cpus;
}

Mebibytes least_memory(Cluster& cluster, const Partition& partition) {
  const auto memory = cluster.node_sizes(partition).smallest.memory;
  if (!memory) throw NotKnown();
  return *memory;
}

List read_features(Job& job) { return feature_names(job.current.text("constraint").value_or("")); }
std::string read_command(Job& job) { return std::string(job.evaluation.command); }
bool read_interactive(Job& job) { return job.evaluation.submission.command != Command::sbatch; }
Count read_component(Job& job) { return static_cast<Count>(job.index); }
Count read_components(Job& job) { return std::ssize(job.evaluation.submission.components); }
List read_changed(Job& job) {
  List names = job.evaluation.changed.at(job.index);
  std::erase_if(names, [&job](const std::string& name) {
    const auto fact = find_fact(job.evaluation.policy, name);
    return fact && fact->follows_from_others();
  });
  return names;
}
List read_argv(Job& job) { return job.evaluation.submission.argv; }
List read_script_args(Job& job) { return job.evaluation.submission.script_args; }

// What the controller can see.

constexpr Visibility visible{};
constexpr Visibility never_sent{.why_never = "which the controller never learns"};
constexpr Visibility of_node{.why_never = "and Slurm does not show this gate the node's record"};
constexpr Visibility by_snapshot{.needs_snapshot = true};
constexpr Visibility unless_heterogeneous{
    .unless = Ambiguity::heterogeneous_job,
    .why_not_always = "and a heterogeneous job arrives one component at a time"};
constexpr Visibility unless_salloc{.unless = Ambiguity::chdir_in_salloc,
                                   .why_not_always = "and salloc does not send its --chdir"};
constexpr Visibility unless_tasks_guessed{.unless = Ambiguity::tasks_from_min_cpus};
constexpr Visibility unless_qos_lost{.unless = Ambiguity::qos_not_in_record};
constexpr Visibility unless_name_lost{.unless = Ambiguity::name_not_in_record};
constexpr Visibility unless_srun{
    .unless = Ambiguity::output_of_srun,
    .why_not_always = "and srun does not send its --output or --error"};
constexpr Visibility unless_updated{
    .unless = Ambiguity::throttle_not_in_record,
    .why_not_always =
        "and Slurm applies ArrayTaskThrottle from scontrol update before it asks this gate"};

#define TASK_OPTIONS "ntasks ntasks-per-node ntasks-per-gpu nodes nodelist"
#define CPU_OPTIONS "cpus-per-task cpus-per-gpu mincpus exclusive " TASK_OPTIONS
#define FIT_OPTIONS                                                                  \
  "partition reservation account qos time time-min constraint exclude licenses tmp " \
  "ntasks-per-core mem mem-per-cpu mem-per-gpu " CPU_OPTIONS " " GPU_OPTIONS " prefer"

// clang-format off
constexpr auto fact_rows = with_numbered_questions([] {
  using enum Type;
  using enum Privacy;
  using enum Comparison;
  using Q = Question;
  // Name, type, meaning, source, visibility in the controller, privacy, comparison, details.
  return std::to_array<FactRow>({
    {"time", time, "--time", computed<time_limit>, visible, recorded, exact, {.options = "time"}},
    {"partition", text, "--partition", with_default<read_partition>(Q::default_partition), visible, recorded, exact,
     {.options = "partition reservation", .names = NameKind::partition}},
    {"partition_count", count, "the number of partitions", of_job<read_partition_count>, visible, recorded, exact,
     {.options = "partition", .restates_others = true}},
    {"account", text, "--account", with_default<read_account>(Q::default_account), visible, recorded, ignore_case,
     {.options = "account", .names = NameKind::account}},
    {"qos", text, "--qos", with_default<read_qos>(Q::default_qos), unless_qos_lost, recorded, ignore_case,
     {.options = "qos", .names = NameKind::qos}},

    {"nodes", count, "the number of nodes", computed<nodes>, visible, recorded, exact,
     {.options = "nodes nodelist nodefile ntasks ntasks-per-node"}},
    {"max_nodes", count, "the greatest number of nodes", computed<max_nodes>, visible, recorded, exact,
     {.options = "nodes nodelist nodefile ntasks ntasks-per-node", .restates_others = true}},
    {"ntasks", count, "the number of tasks", computed<ntasks>, unless_tasks_guessed, recorded, exact,
     {.options = TASK_OPTIONS}},
    {"cpus", count, "the number of CPUs", computed<cpus_allocated>, visible, recorded, exact,
     {.options = CPU_OPTIONS}},
    {"cpus_per_node", count, "the number of CPUs per node", computed<cpus_allocated_per_node>, visible, recorded, exact,
     {.options = CPU_OPTIONS}},
    {"cpus_per_gpu", count, "the number of CPUs per GPU", computed<cpus_per_gpu>, visible, recorded, exact,
     {.options = "cpus-per-gpu " CPU_OPTIONS " " GPU_OPTIONS, .counts_gpus = true}},
    {"mem", size, "the memory per node", computed<mem_per_node>, visible, recorded, exact,
     {.options = "mem mem-per-cpu mem-per-gpu"}},
    {"mem_per_cpu", size, "the memory per CPU", computed<mem_per_cpu>, visible, recorded, exact,
     {.options = "mem-per-cpu mem mem-per-gpu"}},
    {"mem_per_gpu", size, "the memory per GPU", computed<mem_per_gpu>, visible, recorded, exact,
     {.options = "mem-per-gpu mem mem-per-cpu"}},
    {"gpus", count, "the number of GPUs", computed<gpus>, visible, recorded, exact,
     {.options = "gpus " GPU_OPTIONS, .counts_gpus = true, .when_missing = "a GPU is required"}},
    {"gpus_per_node", count, "the number of GPUs per node", computed<gpus_per_node>, visible, recorded, exact,
     {.options = "gpus-per-node " GPU_OPTIONS, .counts_gpus = true, .when_missing = "a GPU is required"}},
    {"gpu_types", list, "the GPU type", computed<gpu_types>, visible, recorded, gres_type,
     {.options = GPU_OPTIONS, .counts_gpus = true, .names = NameKind::gpu_type, .usage = "--gres=gpu:{}:N",
      .placeholder = "TYPE"}},
    {"untyped_gpus", count, "the number of GPUs without a type", computed<untyped_gpus>, visible, recorded, exact,
     {.options = GPU_OPTIONS, .counts_gpus = true, .when_present = "GPUs must be asked for by type",
      .fixed_by_gpu_type = true}},
    {"array_size", count, "the number of array tasks", of_array<array_size>, visible, recorded, exact,
     {.options = "array", .usage = "--array=1-{}"}},
    {"array_throttle", count, "the number of array tasks running at once", of_array<array_throttle>, unless_updated,
     recorded, exact, {.options = "array", .usage = "--array=INDEXES%{}"}},
    {"cpu_hours", count, "the number of CPU-hours", in_hours<cpus_allocated>, visible, recorded, exact,
     {.options = "time " CPU_OPTIONS " array", .restates_others = true}},
    {"gpu_hours", count, "the number of GPU-hours", in_hours<gpus>, visible, recorded, exact,
     {.options = "time " GPU_OPTIONS " nodes array", .counts_gpus = true, .restates_others = true}},
    {"node_hours", count, "the number of node-hours", in_hours<nodes>, visible, recorded, exact,
     {.options = "time nodes nodelist nodefile ntasks ntasks-per-node array", .restates_others = true}},
    {"name", text, "the job's name", of_job<read_name>, unless_name_lost, recorded, exact,
     {.options = "job-name", .user_controlled = true, .needs_operands = true, .restates_others = true}},
    {"output_path", text, "the output file", of_job<read_output_path>, unless_srun, recorded, exact,
     {.options = "output chdir array", .user_controlled = true, .restates_others = true}},
    {"error_path", text, "the error file", of_job<read_error_path>, unless_srun, recorded, exact,
     {.options = "error output chdir array", .user_controlled = true, .restates_others = true}},
    {"features", list, "the feature", of_job<read_features>, visible, recorded, exact,
     {.options = "constraint", .names = NameKind::feature}},
    {"gres.", count, "the count of the GRES", counted<gres_count>, visible, recorded, exact, {.options = "gres"}},
    {"licenses.", count, "the count of the licence", counted<license_count>, visible, recorded, exact,
     {.options = "licenses resources"}},

    {"command", text, "the command", of_job<read_command>, visible, recorded, exact,
     {.allowed = AllowedValues::commands}},
    {"interactive", flag, "an interactive job", of_job<read_interactive>, visible, recorded, exact},
    {"in_job", flag, "a submission from inside a job", asked(Q::in_job), never_sent, recorded, exact,
     {.user_controlled = true}},
    {"component", count, "the component's index", of_job<read_component>, unless_heterogeneous, recorded, exact},
    {"components", count, "the number of components", of_job<read_components>, unless_heterogeneous, recorded, exact},
    {"changed", list, "the changed fact", of_job<read_changed>, visible, recorded, exact,
     {.allowed = AllowedValues::fact_names}},

    {"user", text, "the user", asked(Q::user), visible, recorded, exact, {.always_listed = true}},
    {"uid", count, "the user id", asked(Q::uid), visible, recorded, exact},
    {"group", text, "the user's primary group", asked(Q::group), visible, recorded, exact, {.names = NameKind::group}},
    {"groups", list, "the user's group", asked(Q::groups), visible, recorded, exact, {.names = NameKind::group}},
    {"host", text, "the submitting host", asked(Q::host), visible, recorded, host_list},
    {"os", text, "the submitting host's system", asked(Q::os), never_sent, recorded, exact},
    {"workdir", text, "the working directory", with_default<read_workdir>(Q::workdir), unless_salloc, recorded, exact,
     {.options = "chdir", .user_controlled = true}},
    {"today", date, "the date", asked(Q::today), visible, recorded, exact},
    {"env.", text, "the variable", {read_variable, Q::env}, never_sent, secret, exact, {.user_controlled = true}},

    {"argv", list, "a word of the command line", of_job<read_argv>, never_sent, secret, exact,
     {.user_controlled = true}},
    {"script", text, "the script", of_job<read_script>, never_sent, secret, exact,
     {.user_controlled = true, .when_forbidden = "the script holds something that is not allowed"}},
    {"script_args", list, "an argument of the script", of_job<read_script_args>, never_sent, secret, exact,
     {.user_controlled = true}},

    {"partition_info.max_time", time, "the partition's time limit",
     setting<&Partition::max_time>(Q::max_time), visible, recorded, exact},
    {"partition_info.default_time", time, "the partition's default time",
     setting<&Partition::default_time>(Q::default_time), visible, recorded, exact},
    {"partition_info.max_nodes", count, "the partition's limit on nodes",
     setting<&Partition::max_nodes>(), visible, recorded, exact},
    {"partition_info.def_mem_per_cpu", size, "the partition's default memory per CPU",
     setting<default_memory<true>>(Q::def_mem_per_cpu), visible, recorded, exact},
    {"partition_info.def_mem_per_node", size, "the partition's default memory per node",
     setting<default_memory<false>>(Q::def_mem_per_node), visible, recorded, exact},
    {"partition_info.def_mem_per_gpu", size, "the partition's default memory per GPU",
     setting<&Partition::def_mem_per_gpu>(Q::def_mem_per_gpu), visible, recorded, exact},
    {"partition_info.def_cpus_per_gpu", count, "the partition's default CPUs per GPU",
     setting<&Partition::def_cpus_per_gpu>(Q::def_cpus_per_gpu), visible, recorded, exact},
    {"partition_info.cpus_per_node", count, "the partition's CPUs per node",
     setting<fewest_cpus>(Q::cpus_per_node), visible, recorded, exact},
    {"partition_info.mem_per_node", size, "the partition's memory per node",
     setting<least_memory>(Q::mem_per_node), visible, recorded, exact},
    {"partition_info.allow_qos", list, "a QOS that the partition allows",
     setting<&Partition::qos>(), visible, recorded, ignore_case},
    {"partition_info.allow_accounts", list, "an account that the partition allows",
     setting<&Partition::accounts>(), visible, recorded, ignore_case},
    {"partition_info.gpu_types", list, "a GPU type of the partition", of_cluster(read_gpu_types),
     by_snapshot, recorded, exact},
    {"partition_info.features", list, "a feature of the partition", of_cluster(read_node_features),
     by_snapshot, recorded, exact},
    {"largest_node.cpus", count, "the most CPUs on a node", of_cluster(read_largest_cpus, Q::largest_cpus),
     visible, recorded, exact},
    {"largest_node.mem", size, "the most memory on a node", of_cluster(read_largest_mem, Q::largest_mem),
     visible, recorded, exact},
    {"largest_node.gpus", count, "the most GPUs on a node", of_cluster(read_largest_gpus, Q::largest_gpus),
     visible, recorded, exact},

    {"can_run", flag, "a job that can start", of_cluster(read_can_run, Q::can_run), by_snapshot, recorded, exact,
     {.options = FIT_OPTIONS, .when_missing = "the job could never start", .why_missing = explain_can_run}},
    {"time_until_maintenance", time, "the time until the maintenance",
     of_cluster(read_time_until_maintenance, Q::time_until_maintenance), by_snapshot, recorded, exact},
    {"maintenance_start", text, "the start of the maintenance",
     of_cluster(read_maintenance_start, Q::maintenance_start), by_snapshot, recorded, exact},
    {"in_maintenance_until", text, "the end of the maintenance",
     of_cluster(read_in_maintenance_until, Q::in_maintenance_until), by_snapshot, recorded, exact},
    {"user_accounts", list, "the user's account", of_cluster(read_user_accounts, Q::user_accounts),
     by_snapshot, recorded, ignore_case},
    {"user_qos", list, "the user's QOS", of_cluster(read_user_qos, Q::user_qos), by_snapshot, recorded, ignore_case},
    {"user_partitions", list, "the user's partition", of_cluster(read_user_partitions, Q::user_partitions),
     by_snapshot, recorded, exact},
    {"qos_info.max_time", time, "the QOS's time limit", of_cluster(read_qos_max_time, Q::qos_max_time),
     by_snapshot, recorded, exact},

    {"submit_node.extra", text, "the submitting node's extra", asked(Q::node_extra), of_node, recorded, exact},
    {"submit_node.extra.", text, "the submitting node's extra", asked(Q::node_extra_key), of_node, recorded, exact},
    {"submit_node.features", list, "the submitting node's feature", asked(Q::node_features), of_node, recorded, exact},
  });
}());
// clang-format on

#undef TASK_OPTIONS
#undef CPU_OPTIONS
#undef FIT_OPTIONS

}  // namespace

std::span<const FactRow> all_facts() { return fact_rows; }

const FactRow* row_that_answers(Question question) {
  static constexpr auto by_question = [] {
    std::array<const FactRow*, 256> rows{};
    for (const FactRow& row : fact_rows) {
      if (row.source.question) rows.at(static_cast<std::size_t>(*row.source.question)) = &row;
    }
    return rows;
  }();
  return by_question.at(static_cast<std::size_t>(question));
}

}  // namespace spolicy
