#include "spank/cluster/fit/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "parser/model/release_differences.hpp"
#include "parser/values/arithmetic.hpp"
#include "spank/cluster/fit/wording.hpp"

namespace spolicy {
namespace {

constexpr std::string_view gres_prefix = "gres/";
constexpr std::string_view license_prefix = "license/";

// What a job takes of one trackable resource.
struct Usage {
  std::string resource;
  Count in_job = 0;
  Count per_node = 0;
  std::string options;
};

std::string tres_text(std::string_view resource, Count amount) {
  if (resource == "mem") return to_text(Mebibytes::of(amount)) + " of memory";
  if (resource.starts_with(license_prefix)) {
    return count_of(amount, std::string(resource.substr(license_prefix.size())) + " licence");
  }
  if (!resource.starts_with(gres_prefix))
    return count_of(amount, resource == "cpu" ? "CPU" : "node");
  resource.remove_prefix(gres_prefix.size());
  const auto colon = resource.find(':');
  if (colon == std::string_view::npos) return gres_count_text(amount, resource, std::nullopt);
  return gres_count_text(amount, resource.substr(0, colon),
                         std::string(resource.substr(colon + 1)));
}

// A job may take all the memory of its nodes, or all their CPUs and GPUs.
void add_whole_nodes(std::vector<Usage>& usages, const Demand& demand, const NodeGroups& nodes,
                     Release release) {
  const auto raise = [&](const std::string& resource, const auto& amount, Count counted_nodes) {
    const auto of_group = [&amount](const NodeGroup& group) { return amount(*group.kind); };
    const Count each = of_group(std::ranges::min(nodes, {}, of_group));
    auto usage = std::ranges::find(usages, resource, &Usage::resource);
    if (usage == usages.end()) usage = usages.insert(usage, {resource});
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

// Slurm compares the job's average over its nodes with a limit per node.
std::vector<Usage> usages_of(const Demand& demand, const NodeGroups& nodes, const Tres& licenses,
                             Release release) {
  const std::string cpus =
      fmt::format("{}{}{}nodes {}", task_options, cpu_options,
                  demand.has_cpus_for_memory ? memory_options : "", gres_options);
  const bool mem_per_node = demand.memory && demand.memory->per == MemoryDemand::Per::node;
  const bool is_even =
      demand.tasks == saturating_product(demand.least_nodes, demand.tasks_on_each_node);
  const Count tasks_on_each = is_even ? demand.tasks_on_each_node : 1;
  std::vector<Usage> usages{
      {"node", demand.least_nodes, 0, fmt::format("nodes ntasks {}nodelist", gres_options)},
      {"cpu", demand.cpus_in_job(),
       demand.asked.overcommit ? 1 : saturating_product(tasks_on_each, demand.cpus_per_task), cpus},
      {"mem", demand.memory_in_job(), mem_per_node ? demand.memory_on_each_node() : 0,
       std::string(memory_options) + cpus}};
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

std::string time_asked(const Demand& demand) {
  if (!demand.time) return "the job has no time limit";
  const Minutes time = *demand.time;
  if (time.unlimited) return "the job asks for unlimited time";
  return fmt::format("the job {} {}", demand.asked.time ? "asks for" : "gets by default",
                     to_text(time));
}

Obstacle time_obstacle(Check check, const Demand& demand, std::string_view holder, Minutes most) {
  const OptionChange time = change_to("time", to_text(most));
  return {check,
          "time",
          fmt::format("{} allows {}, and {}", holder, to_text(most), time_asked(demand)),
          "time-min time",
          {{time}, {time, change_to("time-min", to_text(most))}}};
}

std::optional<Obstacle> node_limit_obstacle(const Placement& placement, const Demand& demand) {
  const Partition& partition = placement.partition;
  const Qos* qos = placement.qos;
  const auto& range = demand.asked.nodes;
  const Count most_asked = std::max(demand.least_nodes, range ? demand.most_asked_nodes : 0);
  if (partition.max_nodes && most_asked > *partition.max_nodes &&
      (qos == nullptr || !qos->overrides_max_nodes)) {
    return Obstacle{Check::node_count, "most",
                    fmt::format("the {} partition allows {} for each job, and the job asks for {}",
                                partition.name, count_of(*partition.max_nodes, "node"), most_asked),
                    fmt::format("nodes ntasks {}nodelist", gres_options)};
  }
  const bool has_enough =
      demand.least_nodes >= partition.min_nodes && !demand.is_raised_to_min_nodes;
  if (has_enough || (qos != nullptr && qos->overrides_min_nodes)) {
    return std::nullopt;
  }
  const std::string least = std::to_string(partition.min_nodes);
  const OptionChange nodes = change_to("nodes", least);
  return Obstacle{Check::node_count,
                  "least",
                  fmt::format("the {} partition is for jobs that ask for {} nodes or more",
                              partition.name, least),
                  "nodes",
                  {{nodes}, {nodes, change_to("ntasks", least)}},
                  // Slurm adds the missing nodes, unless EnforcePartLimits is set.
                  demand.is_raised_to_min_nodes};
}

std::optional<Obstacle> memory_limit_obstacle(const Partition& partition, const Demand& demand) {
  const auto& most = partition.max_memory;
  const auto& memory = demand.memory;
  if (!most || most->per_cpu || (memory && memory->per == MemoryDemand::Per::gpu) ||
      demand.memory_asked_per_node <= most->size.count) {
    return std::nullopt;
  }
  const std::string size = to_text(Mebibytes::of(demand.memory_asked_per_node));
  const std::string asked = !memory ? "takes all of a node's"
                                    : (memory->is_default ? "gets by default " : "needs ") + size;
  Obstacle obstacle{Check::partition_memory,
                    {},
                    fmt::format("the {} partition allows {} of memory on each node, and the job {}",
                                partition.name, to_text(most->size), asked),
                    fmt::format("{}{}{}", memory_options, cpu_options, task_options)};
  if (!memory || memory->is_default)
    obstacle.suggestions = {{change_to("mem", to_text(most->size))}};
  return obstacle;
}

}  // namespace

void check_partition_limits(const Placement& placement, const Demand& demand,
                            std::vector<Obstacle>& found) {
  const Partition& partition = placement.partition;
  if (auto obstacle = node_limit_obstacle(placement, demand)) found.push_back(*std::move(obstacle));
  const std::string holder = fmt::format("the {} partition", partition.name);
  if (auto obstacle = memory_limit_obstacle(partition, demand))
    found.push_back(*std::move(obstacle));
  if (demand.time > partition.max_time &&
      (placement.qos == nullptr || !placement.qos->overrides_max_time)) {
    found.push_back(time_obstacle(Check::partition_time, demand, holder, partition.max_time));
  }
}

AccountingLimits::AccountingLimits(Cluster& cluster, const Placement& placement)
    : counts_memory_(placement.partition.memory_is_consumable) {
  if (!cluster.settings().enforces_limits) return;
  const auto& own = placement.partition.own_qos;
  const Qos* of_job = placement.qos;
  std::array order{own ? cluster.qos(*own) : nullptr, of_job};
  if (of_job != nullptr && of_job->overrides_partition_qos) std::swap(order[0], order[1]);
  for (const Qos* qos : order) {
    if (qos == nullptr) continue;
    sources_.push_back({&qos->limits, qos == of_job ? "the QOS " + qos->name
                                                    : fmt::format("the {} partition's QOS",
                                                                  placement.partition.name)});
    scales_limits_ = scales_limits_ || qos->scales_limits;
  }
  scales_time_ = of_job != nullptr && of_job->scales_time;
  if (const Association* association = placement.association) {
    sources_.push_back({&association->limits, "your account " + association->account, true});
    other_qos_ = fixes_by_name("qos", "", association->qos);
  }
}

std::optional<AccountingLimits::Limit> AccountingLimits::find(Tres JobLimits::*kind,
                                                              const std::string& resource) const {
  for (const Source& source : sources_) {
    if (source.is_association && scales_limits_) break;
    const Tres& limits = source.limits->*kind;
    if (const auto found = limits.find(resource); found != limits.end()) {
      return Limit{found->second, &source};
    }
  }
  return std::nullopt;
}

std::optional<Count> AccountingLimits::most_nodes() const {
  std::optional<Count> most;
  for (const auto kind : {&JobLimits::per_job, &JobLimits::per_user, &JobLimits::per_group}) {
    const auto limit = find(kind, "node");
    if (limit && (!most || limit->amount < most)) most = limit->amount;
  }
  return most;
}

const AccountingLimits::Source* AccountingLimits::source_of_max_time() const {
  const auto source =
      std::ranges::find_if(sources_, [](auto& each) { return each.limits->max_time.has_value(); });
  return source != sources_.end() && !scales_time_ ? &*source : nullptr;
}

std::optional<Minutes> AccountingLimits::max_time() const {
  const Source* source = source_of_max_time();
  return source != nullptr ? source->limits->max_time : std::nullopt;
}

void AccountingLimits::check_time(const Demand& demand, std::vector<Obstacle>& found) const {
  const Source* source = source_of_max_time();
  if (source == nullptr || demand.time <= source->limits->max_time) return;
  found.push_back(time_obstacle(Check::accounting_limit, demand, source->name,
                                source->limits->max_time.value()));
}

// Other minimums can be met by what the scheduler adds, and so can this one on a whole node.
void AccountingLimits::check_least_gres(const Demand& demand, std::vector<Obstacle>& found) const {
  const std::string resource = std::string(gres_prefix) + "gpu";
  const auto least = find(&JobLimits::least_per_job, resource);
  if (!least || least->amount == 0 || demand.gpus_in_job() > 0) return;
  found.push_back({Check::accounting_limit,
                   "least",
                   fmt::format("{} is for jobs with at least {}, and the job asks for none",
                               least->source->name, tres_text(resource, least->amount)),
                   "qos partition",
                   {{change_to("gpus-per-node", std::to_string(least->amount))}},
                   demand.whole_nodes});
  found.back().suggestions.insert(found.back().suggestions.end(), other_qos_.begin(),
                                  other_qos_.end());
}

void AccountingLimits::check(const Demand& demand, const NodeGroups& nodes, const Tres& licenses,
                             Release release, std::vector<Obstacle>& found) const {
  if (sources_.empty()) return;
  check_time(demand, found);
  check_least_gres(demand, found);
  struct Kind {
    Tres JobLimits::*limits;
    Count Usage::*amount;
    std::string_view scope;
  };
  static constexpr std::array<Kind, 5> kinds{
      {{&JobLimits::per_job, &Usage::in_job, "for each job"},
       {&JobLimits::per_node, &Usage::per_node, "on each node"},
       {&JobLimits::per_user, &Usage::in_job, "for each user"},
       {&JobLimits::per_account, &Usage::in_job, "for each account"},
       {&JobLimits::per_group, &Usage::in_job, "in all"}}};
  const bool is_endless = !scales_time_ && (!demand.time || demand.time->unlimited);
  const Count minutes = demand.time && !scales_time_ ? demand.time->count : 0;
  for (const Usage& usage : usages_of(demand, nodes, licenses, release)) {
    const std::string& resource = usage.resource;
    // Memory that is not consumable counts only under DenyOnLimit, and --mincpus not in every job.
    const bool is_per_cpu = demand.memory && demand.memory->per == MemoryDemand::Per::cpu;
    const bool is_from_mincpus = demand.asked.least_cpus_per_node >= demand.cpus_in_job() &&
                                 demand.asked.least_cpus_per_node > 1;
    const bool is_doubtful = resource == "mem" ? !counts_memory_ || (is_per_cpu && is_from_mincpus)
                                               : resource == "cpu" && is_from_mincpus;
    // The name of the element in a list such as --gres.
    const std::string subject =
        resource.substr(0, resource.find(':')).substr(resource.find('/') + 1);
    for (const auto& [limits, amount, scope] : kinds) {
      const auto most = find(limits, resource);
      if (!most || usage.*amount <= most->amount) continue;
      found.push_back({Check::accounting_limit, subject,
                       fmt::format("{} allows {} {}, and the job needs {}", most->source->name,
                                   tres_text(resource, most->amount), scope,
                                   tres_text(resource, usage.*amount)),
                       usage.options + " qos"});
      found.back().is_doubtful = is_doubtful;
      if (resource == "mem" && (!demand.memory || demand.memory->is_default)) {
        const Count each = most->amount / (amount == &Usage::in_job ? demand.least_nodes : 1);
        found.back().suggestions = {
            {change_to("mem", to_text(Mebibytes::of(std::max<Count>(each, 1))))}};
      }
    }
    const auto most = find(&JobLimits::minutes_per_job, resource);
    if (!most || usage.in_job == 0) continue;
    if (!is_endless && saturating_product(usage.in_job, minutes) <= most->amount) continue;
    const auto holder =
        fmt::format("for {}, {}", tres_text(resource, usage.in_job), most->source->name);
    const Minutes longest = Minutes::of(std::max<Count>(most->amount / usage.in_job, 1));
    found.push_back(time_obstacle(Check::accounting_limit, demand, holder, longest));
    found.back().subject = "minutes";
    found.back().is_doubtful = is_doubtful;
  }
}

}  // namespace spolicy
