#include "spank/cluster/fit/tres_usage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>
#include <utility>

#include "parser/model/release_differences.hpp"
#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/wording.hpp"

namespace spolicy {
namespace {

constexpr std::string_view gres_prefix = "gres/";
constexpr std::string_view license_prefix = "license/";

// A job may take all the memory of its nodes, or all their CPUs and GPUs.
void add_whole_nodes(std::vector<Usage>& usages, const Demand& demand, const NodeGroups& nodes,
                     Release release) {
  const auto raise = [&](const std::string& resource, const auto& amount, Count counted_nodes) {
    const auto of_group = [&amount](const NodeGroup& group) { return amount(*group.kind); };
    const Count each = of_group(std::ranges::min(nodes, {}, of_group));
    auto usage = std::ranges::find(usages, resource, &Usage::resource);
    if (usage == usages.end()) usage = usages.insert(usage, {resource});
    // The controller does not show Flags=explicit, which keeps a GRES from a job that does not ask.
    if (resource.starts_with(gres_prefix) && by_release::gres_can_be_explicit(release))
      usage->is_doubtful = saturating_product(each, counted_nodes) > usage->in_job;
    usage->per_node = std::max(usage->per_node, each);
    usage->in_job = std::max(usage->in_job, saturating_product(each, counted_nodes));
    usage->options += " nodes exclusive";
  };
  if (demand.takes_all_memory)
    raise(
        "mem", [](const NodeKind& kind) { return kind.memory.count; }, demand.least_nodes);
  if (!demand.whole_nodes) return;
  raise(
      "cpu", [](const NodeKind& kind) { return kind.cpus; }, demand.least_nodes);
  // Otherwise Slurm counts them on only one node, and of only one type.
  const bool counts_all = by_release::limits_count_all_gpus_of_whole_nodes(release);
  const auto gpus = [counts_all](const NodeKind& kind) {
    return counts_all || gres_types_of({kind}, "gpu").size() < 2 ? gres_on(kind, "gpu") : 0;
  };
  raise("gres/gpu", gpus, counts_all ? demand.least_nodes : 1);
}

// The weight of one CPU, GPU or MiB, from a list such as "CPU=1,Mem=0.25G,GRES/gpu=2".
double billing_weight(std::string_view weights, std::string_view resource) {
  double weight = 0;
  for (const std::string_view entry : split(weights, ',')) {
    Cursor text{entry};
    if (!equal_ignoring_case(text.take_field("="), resource)) continue;
    const char* end = std::to_address(text.rest.end());
    const char* unit = std::from_chars(std::to_address(text.rest.begin()), end, weight).ptr;
    if (unit == end) continue;
    const std::string_view units = resource == "mem" ? "GTP" : "KMGTP";
    const auto power = units.find(static_cast<char>(*unit & ~0x20));
    if (power != std::string_view::npos) weight /= std::pow(1024.0, power + 1);
  }
  return weight;
}

}  // namespace

// Slurm compares the job's average over its nodes with a limit per node.
std::vector<Usage> usages_of(const Demand& demand, const Partition& partition,
                             const NodeGroups& nodes, const Tres& licenses, Release release) {
  const std::string cpus =
      fmt::format("{}{}{}nodes {}", task_options, cpu_options,
                  demand.has_cpus_for_memory ? memory_options : "", gres_options);
  const bool mem_per_node = demand.memory && demand.memory->per == MemoryDemand::Per::node;
  const bool is_even =
      demand.tasks == saturating_product(demand.least_nodes, demand.tasks_on_each_node);
  const Count tasks_on_each = is_even ? demand.tasks_on_each_node : 1;
  // Memory that is not consumable counts only under DenyOnLimit, and --mincpus not in every job.
  const bool is_per_cpu = demand.memory && demand.memory->per == MemoryDemand::Per::cpu;
  const bool is_from_mincpus = demand.asked.least_cpus_per_node >= demand.cpus_in_job() &&
                               demand.asked.least_cpus_per_node > 1;
  std::vector<Usage> usages{
      {"node", demand.least_nodes, 0, fmt::format("nodes ntasks {}nodelist", gres_options)},
      {"cpu", demand.cpus_in_job(),
       demand.asked.overcommit ? 1 : saturating_product(tasks_on_each, demand.cpus_per_task), cpus,
       is_from_mincpus},
      {"mem", demand.memory_in_job(), mem_per_node ? demand.memory_on_each_node() : 0,
       std::string(memory_options) + cpus,
       !partition.memory_is_consumable || (is_per_cpu && is_from_mincpus)}};
  for (const GresDemand& gres : demand.gres) {
    Usage usage{std::string(gres_prefix) + gres.name, gres.in_job, gres.asked.per_node,
                fmt::format("{}nodes {}", gres_options, task_options)};
    usages.push_back(usage);
    if (!gres.asked.type) continue;
    usage.resource += ":" + *gres.asked.type;
    usages.push_back(std::move(usage));
  }
  if (!nodes.empty()) add_whole_nodes(usages, demand, nodes, release);
  for (Usage& usage : usages) {
    usage.per_node = std::max(usage.per_node, usage.in_job / demand.most_nodes);
  }
  for (const auto& [name, count] : licenses) {
    usages.push_back({std::string(license_prefix) + name, count, 0, "licenses"});
  }
  return usages;
}

std::optional<Usage> billing_of(const std::vector<Usage>& usages, const Partition& partition,
                                bool bills_largest) {
  const auto& weights = partition.billing_weights;
  if (!weights || has_part(*weights, "=-")) return std::nullopt;
  Usage billing{"billing"};
  double sum = 0;
  double largest = 0;
  for (const Usage& usage : usages) {
    // A job with two types of GPU has "gres/gpu" twice.
    if (&*std::ranges::find(usages, usage.resource, &Usage::resource) != &usage) continue;
    const double cost = billing_weight(weights->empty() ? "cpu=1" : *weights, usage.resource) *
                        static_cast<double>(usage.in_job);
    if (cost == 0) continue;
    billing.is_doubtful = billing.is_doubtful || usage.is_doubtful;
    billing.options.insert(cost > largest ? 0 : billing.options.size(), " " + usage.options + " ");
    largest = std::max(largest, cost);
    sum += cost;
  }
  billing.in_job = static_cast<Count>(std::min(bills_largest ? largest : sum, 1e18));
  return billing;
}

std::optional<Count> most_given(std::string_view resource, const Demand& demand,
                                const Partition& partition, const NodeGroups& nodes) {
  const Amounts& asked = demand.asked;
  // With no --nodes and no --ntasks, only GPUs for the whole job can bring more nodes.
  const bool is_one_node =
      !asked.nodes && !asked.tasks && !asked.least_cpus && !asked.unknown_hosts &&
      !asked.listed_hosts && asked.nodes_for_features == 0 &&
      std::ranges::all_of(demand.gres, [](auto& each) { return each.asked.per_job == 0; });
  const Count most_nodes =
      is_one_node ? demand.least_nodes : std::max(demand.least_nodes, demand.most_asked_nodes);
  if (resource == "node") return most_nodes;
  if (demand.whole_nodes) return std::nullopt;
  const Count most_tasks = saturating_product(demand.tasks, asked.tasks ? 1 : most_nodes);
  if (resource == "mem" && demand.memory && demand.memory->per == MemoryDemand::Per::node)
    return saturating_product(demand.memory->size.count, most_nodes);
  if (resource == "cpu") {
    const bool is_plain = demand.gres.empty() && !demand.has_cpus_for_memory &&
                          !partition.max_memory && !asked.least_cpus &&
                          asked.least_cpus_per_node <= demand.cpus_per_task &&
                          asked.topology == Topology{} && !partition.may_allocate_sockets;
    if (!is_plain || nodes.empty()) return std::nullopt;
    // Each CPU may bring the other threads of its core.
    const auto threads = [](const NodeGroup& group) { return group.kind->threads_per_core; };
    return saturating_product(
        saturating_product(std::max(most_tasks, most_nodes), demand.cpus_per_task),
        threads(std::ranges::max(nodes, {}, threads)));
  }
  if (!resource.starts_with(gres_prefix)) return std::nullopt;
  const std::string_view name = resource.substr(0, resource.find(':')).substr(gres_prefix.size());
  Count sum = 0;
  for (const GresDemand& gres : demand.gres) {
    if (gres.name != name) continue;
    if (gres.asked.per_socket > 0 || asked.tasks_per_gpu) return std::nullopt;
    sum = saturating_sum(
        sum, std::max({gres.asked.per_job, saturating_product(gres.asked.per_node, most_nodes),
                       saturating_product(gres.asked.per_task, most_tasks)}));
  }
  return sum;
}

std::string tres_text(std::string_view key, Count amount) {
  if (key == limit_on::running_jobs) return count_of(amount, "running job");
  if (key == limit_on::submitted_jobs) return count_of(amount, "job") + " in the queue";
  if (key == limit_on::wall_minutes) return to_text(Minutes::of(amount)) + " of run time";
  if (key == "mem") return to_text(Mebibytes::of(amount)) + " of memory";
  if (key == "billing") return fmt::format("a billing of {}", amount);
  Cursor rest{key};
  if (rest.skip(limit_on::minutes) || rest.skip(limit_on::running_minutes)) {
    rest.skip(gres_prefix);
    const std::string_view unit = rest.rest == "cpu"   ? "CPU"
                                  : rest.rest == "gpu" ? "GPU"
                                  : rest.rest == "mem" ? "MiB"
                                                       : rest.rest;
    return count_of(amount, fmt::format("{}-minute", unit)) +
           (key.starts_with(limit_on::minutes) ? "" : " in running jobs");
  }
  if (rest.skip(license_prefix)) return count_of(amount, std::string(rest.rest) + " licence");
  if (!rest.skip(gres_prefix)) return count_of(amount, key == "cpu" ? "CPU" : key);
  const std::string_view name = rest.take_field(":");
  return gres_count_text(amount, name,
                         rest.done() ? std::nullopt : std::optional<std::string>(rest.rest));
}

}  // namespace spolicy
