#include "spank/cluster/fit/node_fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <utility>

#include "parser/values/arithmetic.hpp"
#include "parser/values/constraint.hpp"
#include "spank/cluster/fit/gres_fixes.hpp"
#include "spank/cluster/fit/node_capacity.hpp"
#include "spank/cluster/fit/wording.hpp"

namespace spolicy {
namespace {

using KindTest = std::function<bool(const NodeKind&)>;
using KindAmount = std::function<Count(const NodeKind&)>;
using AmountText = std::function<std::string(Count)>;

std::string size_text(Count size) { return to_text(Mebibytes::of(size)); }
std::string memory_text(Count size) { return size_text(size) + " of memory"; }
std::string cpus_text(Count count) { return count_of(count, "CPU"); }

std::string options_for_cpus(const Demand& demand) {
  return fmt::format("{}{}{}{}", demand.has_cpus_for_memory ? memory_options : "", cpu_options,
                     task_options, gres_options);
}

// It narrows the nodes down request by request, so a message can say which of them cannot be met
// together. Each step returns whether enough nodes are left.
class NodeFit {
 public:
  NodeFit(const FitContext& context, const Component& component, NodeRequest& request,
          const Partition& partition, const Demand& demand, Reading reading,
          std::vector<Obstacle>& found)
      : context_(context),
        component_(component),
        request_(request),
        partition_(partition),
        demand_(demand),
        capacity_(context.cluster.settings(), partition, demand, reading),
        found_(found) {}

  NodeGroups run() && {
    const bool fits = by_name() && by_features() && by_gres_kind() && by_count() && by_topology() &&
                      by_gres() && by_cpus() && by_memory() && by_disk() && by_totals();
    return fits ? std::move(groups_) : NodeGroups{};
  }

 private:
  bool fail(Obstacle obstacle) {
    found_.push_back(std::move(obstacle));
    return false;
  }

  // "in the gpu partition with the feature amd and 4 GPUs".
  [[nodiscard]] std::string place() const {
    std::string text = fmt::format("in the {} partition", partition_.name);
    if (!chosen_.empty()) text += " and " + chosen_;
    return met_.empty() ? text : text + " with " + names_listed(met_);
  }

  // Keeps the nodes that pass. If too few do, it keeps all and says that they lack `wanted`.
  std::optional<std::string> keep(const KindTest& passes,
                                  const std::function<std::string()>& wanted) {
    const auto fails = [&](const NodeGroup& group) { return !passes(*group.kind); };
    if (std::ranges::none_of(groups_, fails)) return std::nullopt;
    NodeGroups kept = groups_;
    std::erase_if(kept, fails);
    const Count left = count_nodes_in(kept);
    if (left == 0) return fmt::format("no node {} has {}", place(), wanted());
    if (left < demand_.least_nodes && demand_.least_nodes <= count_nodes_in(groups_)) {
      is_short_of_nodes_ = true;
      return fmt::format("the job needs {} nodes, and only {} {} {} {}", demand_.least_nodes, left,
                         place(), left == 1 ? "has" : "have", wanted());
    }
    if (std::ranges::any_of(groups_,
                            [&](auto& each) { return each.required > 0 && fails(each); })) {
      return fmt::format("a node in --nodelist does not have {}", wanted());
    }
    groups_ = std::move(kept);
    met_.push_back(wanted());
    return std::nullopt;
  }

  // The job may have to lose nodes, or what narrowed them down before.
  bool fail_on_node(Obstacle obstacle) {
    obstacle.options.insert(is_short_of_nodes_ ? 0 : obstacle.options.size(), " nodes ");
    obstacle.options += " constraint nodelist exclude";
    return fail(std::move(obstacle));
  }

  // For something of which each node needs an amount. The obstacle's message may say why.
  bool keep_with(Count needed, const KindAmount& amount, const AmountText& text,
                 Obstacle obstacle) {
    const auto shortfall = keep([&](const NodeKind& kind) { return amount(kind) >= needed; },
                                [&] { return text(needed); });
    if (!shortfall) return true;
    Count most = 0;
    for (const NodeGroup& group : groups_) most = std::max(most, amount(*group.kind));
    obstacle.message.insert(0, *shortfall);
    if (most < needed) obstacle.message += "; the most is " + text(most);
    return fail_on_node(std::move(obstacle));
  }

  bool by_name() {
    NodeChoice choice = request_.nodes_by_name(partition_, demand_);
    if (choice.obstacle) return fail(*std::move(choice.obstacle));
    groups_ = std::move(choice.groups);
    chosen_ = std::move(choice.description);
    return true;
  }

  bool by_features() {
    const std::string_view constraint = component_.text("constraint").value_or("");
    const auto terms = parse_constraint(constraint);
    if (!terms || terms->empty()) return true;
    const auto& kinds = context_.cluster.nodes_of(partition_);
    try {
      if (auto unknown = request_.unknown_feature(kinds)) {
        found_.push_back(*std::move(unknown));
      }
    } catch (const NotKnown&) {
      // Another partition's nodes are hidden, and this one's can be judged all the same.
    }
    const bool is_one = terms->size() == 1 && terms->front().inside.empty();
    auto shortfall =
        keep([&](const NodeKind& kind) { return meets_constraint(kind, *terms); },
             [&] { return (is_one ? "the feature " : "the features ") + quoted_name(constraint); });
    if (!shortfall) return by_feature_counts(*terms);
    const Names here = features_of(kinds);
    if (!is_short_of_nodes_) {
      *shortfall += "; its nodes have " + (here.empty() ? "no features" : names_listed(here));
    }
    Obstacle obstacle{Check::features, {}, *std::move(shortfall), "constraint"};
    if (is_short_of_nodes_) return fail_on_node(std::move(obstacle));
    const Names asked = feature_names(constraint);
    for (const std::string& name : asked.size() > 1 ? asked : Names{}) {
      if (std::ranges::binary_search(here, name))
        obstacle.suggestions.push_back({change_to("constraint", name)});
    }
    return fail_on_node(std::move(obstacle));
  }

  // "a*2" and "[a*2&b*1]".
  bool by_feature_counts(const FeatureTerms& terms) {
    if (std::ranges::any_of(terms, [](auto& term) { return term.joined_by == '|'; })) return true;
    return std::ranges::all_of(terms, [this](FeatureTerm term) {
      const auto needed = std::exchange(term.count, std::nullopt);
      if (!needed) return by_feature_counts(term.inside);
      NodeGroups having = groups_;
      std::erase_if(having, [&](auto& group) { return !meets_constraint(*group.kind, {term}); });
      return count_nodes_in(having) >= *needed ||
             fail({Check::features,
                   {},
                   fmt::format("the job needs {} with {}, and there are {} {}",
                               count_of(*needed, "node"), quoted_name(to_text({term})),
                               count_nodes_in(having), place()),
                   "constraint"});
    });
  }

  bool by_gres_kind() {
    return std::ranges::all_of(demand_.gres, [this](const GresDemand& gres) {
      const auto shortfall =
          keep([&](const NodeKind& kind) { return gres_on(kind, gres.name, gres.asked.type) > 0; },
               [&] { return gres_kind_text(gres); });
      if (!shortfall) return true;
      const std::string others = is_short_of_nodes_ ? "" : describe_gres_of(groups_, gres.name);
      return fail_on_node({Check::gres_kind, gres.name, *shortfall + others,
                           std::string(gres_options) + "ntasks-per-gpu",
                           is_short_of_nodes_ ? std::vector<Fix>{}
                                              : fixes_for_gres_kind(component_, gres, groups_)});
    });
  }

  bool by_count() {
    const Count nodes = count_nodes_in(groups_);
    return nodes >= demand_.least_nodes ||
           fail({Check::node_count, "exist",
                 fmt::format("the job needs {}, and there {} {} {}",
                             count_of(demand_.least_nodes, "node"), nodes == 1 ? "is" : "are",
                             nodes, place()),
                 fmt::format("nodes ntasks {}exclude constraint nodelist", gres_options)});
  }

  bool by_topology() {
    struct Level {
      Count NodeKind::*amount;
      std::string_view noun;
      std::string_view of;
      std::string_view option;
    };
    static constexpr std::array<Level, 3> levels{
        {{&NodeKind::sockets, "socket", "", "sockets-per-node"},
         {&NodeKind::cores_per_socket, "core", " in each socket", "cores-per-socket"},
         {&NodeKind::threads_per_core, "thread", " in each core", "threads-per-core"}}};
    for (std::size_t at = 0; at < levels.size(); ++at) {
      const Level& level = levels.at(at);
      const std::string option(level.option);
      if (!keep_with(demand_.asked.topology.at(at).value_or(0), std::mem_fn(level.amount),
                     [&](Count count) { return count_of(count, level.noun).append(level.of); },
                     {Check::topology, option, {}, option + " extra-node-info"})) {
        return false;
      }
    }
    return true;
  }

  bool by_gres() {
    return std::ranges::all_of(demand_.gres, [this](const GresDemand& gres) {
      const auto& type = gres.asked.type;
      return keep_with(
          gres.on_each_node, [&](const NodeKind& kind) { return gres_on(kind, gres.name, type); },
          [&](Count count) { return gres_count_text(count, gres.name, type); },
          {Check::gres_on_node, gres.name, {}, fmt::format("{}{}", gres_options, task_options)});
    });
  }

  [[nodiscard]] std::string why_cpus() const {
    if (demand_.has_cpus_for_memory) {
      return fmt::format(", which the job needs{} since the partition allows {} of memory for each",
                         demand_.takes_all_memory ? " for all of a node's memory," : "",
                         to_text(partition_.max_memory.value().size));
    }
    return partition_.max_cpus_per_node ? " for one job" : "";
  }

  bool by_cpus() {
    const std::string options = options_for_cpus(demand_) + "hint threads-per-core";
    Obstacle obstacle{Check::cpus_on_node, "cpus", why_cpus(), options};
    if (demand_.has_cpus_for_memory && demand_.takes_all_memory) {
      const auto most = change_to("mem-per-cpu", to_text(partition_.max_memory.value().size));
      obstacle.suggestions = {{most}, {most, change_to("mem", std::nullopt)}};
    }
    return keep_with(
               demand_.cpus_on_each_node, [this](auto& kind) { return capacity_.cpus(kind); },
               cpus_text, std::move(obstacle)) &&
           by_whole_nodes();
  }

  bool by_whole_nodes() {
    const auto most = partition_.max_cpus_per_node;
    if (!demand_.whole_nodes || !most) return true;
    const auto shortfall = keep(
        [&](const NodeKind& kind) { return kind.cpus <= *most; },
        [&] { return fmt::format("as few as the {} that one job may have", cpus_text(*most)); });
    return !shortfall || fail_on_node({Check::cpus_on_node, "whole", *shortfall, "exclusive"});
  }

  bool by_memory() {
    if (!demand_.memory || groups_.empty()) return true;
    const MemoryDemand& memory = *demand_.memory;
    const auto needed = [&](const NodeKind& kind) {
      return saturating_product(memory.size.count, capacity_.memory_units(kind));
    };
    const auto spare = [&](const NodeGroup& each) {
      return capacity_.memory(*each.kind) - needed(*each.kind);
    };
    const NodeKind& nearest = *std::ranges::max(groups_, {}, spare).kind;
    const auto shortfall =
        keep([&](const NodeKind& kind) { return capacity_.memory(kind) >= needed(kind); },
             [&] { return memory_text(needed(nearest)); });
    if (!shortfall) return true;
    Obstacle obstacle{Check::memory_on_node, {}, *shortfall, std::string(memory_options)};
    if (memory.per != MemoryDemand::Per::node)
      obstacle.options += options_for_cpus(demand_) + "exclusive";
    if (const Count units = capacity_.memory_units(nearest); units > 1) {
      obstacle.message +=
          fmt::format(" ({} for each of {})", to_text(memory.size),
                      count_of(units, memory.per == MemoryDemand::Per::cpu ? "CPU" : "GPU"));
    }
    if (memory.is_default) {
      obstacle.message += ", which the job gets by default";
      obstacle.suggestions = fixes_for_default_memory();
    }
    if (capacity_.memory(nearest) < needed(nearest)) {
      obstacle.message += fmt::format("; the {} is {}", demand_.whole_nodes ? "nearest" : "most",
                                      size_text(capacity_.memory(nearest)));
    }
    return fail_on_node(std::move(obstacle));
  }

  [[nodiscard]] std::vector<Fix> fixes_for_default_memory() const {
    std::set<Count, std::greater<>> sizes;
    for (const NodeGroup& group : groups_) sizes.insert(group.kind->memory.count);
    std::vector<Fix> fixes;
    // Slurm 22.05 applies DefMemPerGPU beside --mem too.
    const bool per_gpu = demand_.memory.value().per == MemoryDemand::Per::gpu;
    for (const Count size : sizes) {
      const Count each = per_gpu ? size / demand_.gpus_on_each_node() : size;
      if (each > 0) fixes.push_back({change_to(per_gpu ? "mem-per-gpu" : "mem", size_text(each))});
    }
    return fixes;
  }

  bool by_disk() {
    return !demand_.tmp_disk ||
           keep_with(
               demand_.tmp_disk->count, [](const NodeKind& kind) { return kind.tmp_disk.count; },
               [](Count size) { return size_text(size) + " of temporary disk"; },
               {Check::disk_on_node, {}, {}, "tmp"});
  }

  // The sum over the nodes that have the most, of which the job may take only so many.
  [[nodiscard]] Count best_total(const KindAmount& amount) const {
    std::vector<std::pair<Count, Count>> others;
    Count sum = 0;
    Count nodes_left = demand_.most_nodes;
    for (const NodeGroup& group : groups_) {
      const Count each = amount(*group.kind);
      sum = saturating_sum(sum, saturating_product(each, group.required));
      nodes_left -= std::min(nodes_left, group.required);
      others.emplace_back(each, group.count - group.required);
    }
    std::ranges::sort(others, std::greater<>());
    for (const auto& [each, count] : others) {
      sum = saturating_sum(sum, saturating_product(each, std::min(count, nodes_left)));
      nodes_left -= std::min(count, nodes_left);
    }
    return sum;
  }

  // "the 2 nodes that it can have in the cpu partition".
  [[nodiscard]] std::string its_nodes() const {
    const Count nodes = count_nodes_in(groups_);
    if (demand_.most_nodes >= nodes)
      return fmt::format("the {} {}", count_of(nodes, "node"), place());
    return fmt::format("the {} that it can have {}", count_of(demand_.most_nodes, "node"), place());
  }

  // ", with 4 CPUs and 8G for each".
  [[nodiscard]] std::string with_each(Count cpus, MemoryDemand::Per unit) const {
    Names parts;
    if (cpus > 1) parts.push_back(cpus_text(cpus));
    const auto& memory = demand_.memory;
    if (memory && memory->per == unit && partition_.memory_is_consumable) {
      const Count units = unit == MemoryDemand::Per::cpu ? cpus : 1;
      parts.push_back(memory_text(saturating_product(memory->size.count, units)) +
                      (memory->is_default ? " by default" : ""));
    }
    for (const GresDemand& gres : demand_.gres) {
      if (unit != MemoryDemand::Per::cpu || gres.asked.per_task == 0) continue;
      parts.push_back(gres_count_text(gres.asked.per_task, gres.name, gres.asked.type));
    }
    return parts.empty() ? "" : fmt::format(" with {} each", names_listed(parts));
  }

  bool fail_in_total(Check check, std::string subject, const std::string& needed, Count most,
                     std::string_view first_options) {
    const bool by_default = demand_.memory && demand_.memory->is_default;
    return fail({check, std::move(subject),
                 fmt::format("the job needs {}, and {} can hold {}", needed, its_nodes(), most),
                 fmt::format("{}{}{}ntasks-per-socket ntasks-per-core hint constraint exclude",
                             first_options, options_for_cpus(demand_), memory_options),
                 by_default ? fixes_for_default_memory() : std::vector<Fix>{}});
  }

  bool by_totals() {
    for (const GresDemand& gres : demand_.gres) {
      const Count most = best_total([&](auto& kind) { return capacity_.gres(kind, gres); });
      if (most >= gres.in_job) continue;
      const std::string extras =
          gres.name == "gpu" ? with_each(demand_.cpus_per_gpu, MemoryDemand::Per::gpu) : "";
      return fail_in_total(Check::gres_in_job, gres.name,
                           gres_count_text(gres.in_job, gres.name, gres.asked.type) + extras, most,
                           gres.asked.per_job > 0 ? gres_options : task_options);
    }
    const auto tasks = [this](const NodeKind& kind) { return capacity_.tasks(kind); };
    if (const Count most = best_total(tasks); most < demand_.tasks) {
      return fail_in_total(Check::cpus_in_job, {},
                           count_of(demand_.tasks, "task") +
                               with_each(demand_.cpus_per_task, MemoryDemand::Per::cpu),
                           most, task_options);
    }
    return keep_with(
        demand_.tasks_on_each_node, tasks,
        [](Count count) { return "room for " + count_of(count, "such task"); },
        {Check::cpus_in_job, "each", {}, options_for_cpus(demand_) + "ntasks-per-socket"});
  }

  const FitContext& context_;
  const Component& component_;
  NodeRequest& request_;
  const Partition& partition_;
  const Demand& demand_;
  NodeCapacity capacity_;
  std::vector<Obstacle>& found_;
  NodeGroups groups_;
  std::string chosen_;
  Names met_;  // The requests that have ruled some nodes out.
  bool is_short_of_nodes_ = false;
};

// All that the partition's own record shows of its nodes.
void fit_to_totals(const Partition& partition, const Demand& demand, std::vector<Obstacle>& found) {
  const auto check = [&](Count needed, Count total, std::string_view noun, Obstacle obstacle) {
    if (total == 0 || needed <= total) return;
    obstacle.message = fmt::format("the job needs {}, and the {} partition has {}",
                                   count_of(needed, noun), partition.name, total);
    found.push_back(std::move(obstacle));
  };
  check(demand.least_nodes, partition.total_nodes, "node",
        {Check::node_count, "exist", {}, "nodes ntasks"});
  check(demand.cpus_in_job(), partition.total_cpus, "CPU",
        {Check::cpus_in_job, {}, {}, fmt::format("{}{}nodes", task_options, cpu_options)});
}

}  // namespace

NodeGroups fit_to_nodes(const FitContext& context, const Component& component, NodeRequest& request,
                        const Partition& partition, const Demand& demand,
                        std::vector<Obstacle>& found) {
  if (context.cluster.spares_nodes()) {
    fit_to_totals(partition, demand, found);
    throw NotKnown();
  }
  const std::size_t before = found.size();
  NodeGroups groups =
      NodeFit(context, component, request, partition, demand, Reading::likely, found).run();
  if (!groups.empty() || found.size() == before || found.back().check < Check::cpus_on_node)
    return groups;
  std::vector<Obstacle> certain;
  groups = NodeFit(context, component, request, partition, demand, Reading::certain, certain).run();
  found.back().is_doubtful = !groups.empty();
  return groups;
}

}  // namespace spolicy
