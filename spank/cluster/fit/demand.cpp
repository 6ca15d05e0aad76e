#include "spank/cluster/fit/demand.hpp"

#include <algorithm>
#include <limits>

#include "parser/values/arithmetic.hpp"
#include "parser/values/resources.hpp"
#include "spank/cluster/request/request.hpp"

namespace spolicy {
namespace {

using Per = MemoryDemand::Per;

Names other_gres_names(const Component& component, Release release) {
  // No real job has more, and each costs a pass over the options.
  constexpr std::size_t most_names = 16;
  Names names;
  for (const std::string_view option : options_for_gres) {
    const std::string_view text = component.text(option).value_or("");
    for (const Resource& each : gres_in_option(option, text, release)) {
      if (each.name != "gpu" && names.size() < most_names) names.push_back(each.name);
    }
  }
  sort_unique(names);
  return names;
}

void count_nodes(Demand& demand, const TaskLayout& layout, const Placement& placement,
                 std::optional<Count> node_limit) {
  const Partition& partition = placement.partition;
  const Qos* qos = placement.qos;
  demand.least_nodes = layout.nodes;
  demand.most_nodes = layout.most_nodes.value_or(std::numeric_limits<Count>::max());
  demand.most_asked_nodes = demand.most_nodes;
  const bool is_open = !demand.asked.nodes || demand.most_nodes >= partition.min_nodes;
  if (is_open && (qos == nullptr || !qos->overrides_min_nodes)) {
    demand.is_raised_to_min_nodes = demand.least_nodes < partition.min_nodes;
    demand.least_nodes = std::max(demand.least_nodes, partition.min_nodes);
  }
  if (partition.max_nodes && (qos == nullptr || !qos->overrides_max_nodes)) {
    demand.most_nodes = std::min(demand.most_nodes, *partition.max_nodes);
  }
  demand.most_nodes = std::min(demand.most_nodes, node_limit.value_or(demand.most_nodes));
  demand.most_nodes = std::max(demand.most_nodes, demand.least_nodes);
}

void add_gres(Demand& demand, const std::string& name, const GresRequest& asked,
              const TaskLayout& layout) {
  const Count of_job = demand.most_nodes == 1 ? asked.per_job : std::min<Count>(asked.per_job, 1);
  const Count on_each_node = std::max(
      {of_job, asked.per_node, saturating_product(asked.per_socket, layout.sockets_per_node),
       saturating_product(asked.per_task, demand.tasks_on_each_node)});
  demand.gres.push_back({name, asked, in_job(asked, layout), on_each_node});
}

std::optional<MemoryDemand> memory_of(const Demand& demand, const Partition& partition) {
  const Amounts& asked = demand.asked;
  const bool has_gpus = demand.gpus_in_job() > 0;
  if (asked.mem_per_gpu && has_gpus) return {{*asked.mem_per_gpu, Per::gpu}};
  if (asked.mem_per_cpu) return {{*asked.mem_per_cpu, Per::cpu}};
  if (asked.mem_per_node) return {{*asked.mem_per_node, Per::node}};
  if (partition.def_mem_per_gpu && has_gpus) return {{*partition.def_mem_per_gpu, Per::gpu, true}};
  const auto& usual = partition.default_memory;
  if (!usual || asked.mem_per_gpu) return std::nullopt;
  return {{usual->size, usual->per_cpu ? Per::cpu : Per::node, true}};
}

// For its limits on memory, Slurm takes "all" to be as much as the partition's first node has.
void note_all_memory(Demand& demand, Cluster& cluster, const Partition& partition) {
  const Amounts& asked = demand.asked;
  const bool asks_for_all = demand.memory && demand.memory->size.unlimited;
  if (asks_for_all) demand.memory.reset();
  demand.takes_all_memory = asks_for_all || (partition.memory_is_consumable && !demand.memory &&
                                             !asked.mem_per_gpu && !partition.default_memory);
  if (!demand.takes_all_memory || !partition.max_memory || cluster.spares_nodes()) return;
  try {
    demand.memory_asked_per_node = cluster.nodes_of(partition).front().memory.count;
  } catch (const NotKnown&) {
    demand.memory_asked_per_node = 0;
  }
}

// Slurm keeps a job within MaxMemPerCPU by giving it more CPUs. Gives the CPUs for each node.
Count add_cpus_for_memory(Demand& demand, const Partition& partition) {
  const auto& most = partition.max_memory;
  auto& memory = demand.memory;
  if (!most || !most->per_cpu) return 1;
  if (demand.takes_all_memory) return largest_share(demand.memory_asked_per_node, most->size.count);
  if (!memory || memory->per == Per::gpu || memory->size <= most->size) return 1;
  const Count factor = largest_share(memory->size.count, most->size.count);
  if (memory->per == Per::node) return factor;
  demand.has_cpus_for_memory = true;
  demand.cpus_per_task = saturating_product(demand.cpus_per_task, factor);
  memory->size.count = largest_share(memory->size.count, factor);
  return 1;
}

void count_cpus_on_each_node(Demand& demand, const Partition& partition) {
  const Amounts& asked = demand.asked;
  demand.cpus_per_task = asked.task_size().value_or(1);
  if (!asked.task_size() && !asked.overcommit) {
    demand.cpus_per_gpu = asked.cpus_per_gpu.value_or(partition.def_cpus_per_gpu.value_or(0));
  }
  const Count for_memory = add_cpus_for_memory(demand, partition);
  demand.cpus_on_each_node = std::max(
      {saturating_product(asked.overcommit ? 1 : demand.tasks_on_each_node, demand.cpus_per_task),
       saturating_product(demand.gpus_on_each_node(), demand.cpus_per_gpu),
       asked.least_cpus_per_node.value_or(1)});
  if (for_memory > demand.cpus_on_each_node) {
    demand.cpus_on_each_node = for_memory;
    demand.has_cpus_for_memory = true;
  }
}

// Slurm goes by the options alone, so it leaves out the CPUs that come with GPUs.
Count memory_asked_per_node(const Demand& demand) {
  if (!demand.memory || demand.memory->per != Per::cpu) return demand.memory_on_each_node();
  const Amounts& asked = demand.asked;
  const Count tasks = std::max(
      asked.tasks_per_node ? demand.tasks_on_each_node : 1,
      asked.nodes ? largest_share(demand.tasks, std::max<Count>(asked.nodes->most, 1)) : 1);
  const Count cpus = std::max(saturating_product(tasks, demand.cpus_per_task),
                              asked.least_cpus_per_node.value_or(1));
  return saturating_product(demand.memory->size.count, cpus);
}

// An untyped request may be met by the GPUs of a typed one.
Count sum_for_gpus(const Demand& demand, Count GresDemand::*amount) {
  Count typed = 0;
  Count untyped = 0;
  for (const GresDemand& gres : demand.gres) {
    Count& sum = gres.asked.type ? typed : untyped;
    if (gres.name == "gpu") sum = saturating_sum(sum, gres.*amount);
  }
  return std::max(typed, untyped);
}

}  // namespace

Count Demand::gpus_in_job() const { return sum_for_gpus(*this, &GresDemand::in_job); }
Count Demand::gpus_on_each_node() const { return sum_for_gpus(*this, &GresDemand::on_each_node); }

Count Demand::cpus_in_job() const {
  return std::max({saturating_product(asked.overcommit ? least_nodes : tasks, cpus_per_task),
                   saturating_product(gpus_in_job(), cpus_per_gpu), cpus_on_each_node});
}

Count Demand::memory_on_each_node() const {
  if (!memory) return 0;
  if (memory->per == Per::node) return memory->size.count;
  return saturating_product(memory->size.count,
                            memory->per == Per::cpu ? cpus_on_each_node : gpus_on_each_node());
}

Count Demand::memory_in_job() const {
  if (!memory) return 0;
  if (memory->per == Per::node) return saturating_product(memory->size.count, least_nodes);
  return saturating_product(memory->size.count,
                            memory->per == Per::cpu ? cpus_in_job() : gpus_in_job());
}

Demand demand_of(const FitContext& context, const Component& component, const Placement& placement,
                 std::optional<Count> node_limit) {
  const Submission& submission = context.submission;
  const Partition& partition = placement.partition;
  Demand demand{.asked = amounts_of(component, submission.release)};
  demand.asked.is_as_typed = !submission.tasks_counted;
  const Request request{demand.asked, submission.command, submission.release, RangeEnd::least};
  const TaskLayout& layout = lay_out(request);
  count_nodes(demand, layout, placement, node_limit);

  demand.tasks = layout.tasks;
  demand.most_tasks_per_node = layout.most_tasks_per_node;
  demand.tasks_on_each_node = demand.most_nodes == 1
                                  ? demand.tasks
                                  : std::min(demand.tasks, demand.most_tasks_per_node.value_or(1));
  demand.tasks_per_core = positive_option(component, "ntasks-per-core");
  demand.tasks_per_socket = positive_option(component, "ntasks-per-socket");
  demand.whole_nodes = demand.asked.whole_nodes || partition.is_exclusive;

  for (const GresRequest& asked : layout.gpus) add_gres(demand, "gpu", asked, layout);
  for (const std::string& name : other_gres_names(component, submission.release)) {
    for (const auto& asked : gres_requests(component, name, submission.release))
      add_gres(demand, name, asked, layout);
  }
  demand.memory = memory_of(demand, partition);
  note_all_memory(demand, context.cluster, partition);
  count_cpus_on_each_node(demand, partition);
  if (!demand.takes_all_memory) demand.memory_asked_per_node = memory_asked_per_node(demand);

  const auto tmp_disk = parse_memory(component.text("tmp").value_or(""));
  if (tmp_disk && !tmp_disk->unlimited) demand.tmp_disk = tmp_disk;
  demand.time = demand.asked.time ? demand.asked.time : partition.default_time;
  const auto least_time = parse_time(component.text("time-min").value_or(""));
  if (least_time && !least_time->unlimited) demand.time = least_time;
  return demand;
}

}  // namespace spolicy
