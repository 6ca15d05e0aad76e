// The CPUs that a request takes.
#include <algorithm>

#include "parser/arithmetic.hpp"
#include "parser/resources.hpp"
#include "parser/text.hpp"
#include "spank/policy/request.hpp"
#include "spank/policy/request/layout.hpp"

namespace spolicy {
namespace {

struct CpuCounts {
  Count in_job;
  Count per_node;
};

std::optional<Count> typed_cpus_per_task(const Component& component) {
  if (const auto typed = positive_option(component, "cpus-per-task")) return typed;
  const auto elements = parse_tres(component.text("tres-per-task").value_or(""), "cpu");
  if (elements.empty() || elements.back().count == 0) return std::nullopt;
  return elements.back().count;
}

// "user" and "mcs" keep others off the node, and take no more of it.
bool takes_whole_nodes(const Component& component) {
  const Given* exclusive = component.find("exclusive");
  if (exclusive == nullptr) return false;
  const std::string_view scope = component.text("exclusive").value_or("");
  return !equal_ignoring_case(scope, "user") && !equal_ignoring_case(scope, "mcs") &&
         !equal_ignoring_case(scope, "oversubscribe");
}

Count cpus_for_each_gpu(const Request& request) {
  if (demands(request.component, "gpu").empty()) return 0;
  if (const auto typed = positive_option(request.component, "cpus-per-gpu")) return *typed;
  if (typed_cpus_per_task(request.component)) return 0;
  return ask_partition<Count>(request, Question::def_cpus_per_gpu).value_or(0);
}

// From 25.05, a job with GPUs and a size for its tasks gets their CPUs all the same.
bool overcommits(const Request& request) {
  const Component& component = request.component;
  if (component.find("overcommit") == nullptr) return false;
  return request.release < v25_05 || lay_out(request).gpus.empty() ||
         !typed_cpus_per_task(component);
}

CpuCounts count_cpus(const Request& request) {
  const Component& component = request.component;
  const Layout& layout = lay_out(request);
  const Count per_task = typed_cpus_per_task(component).value_or(1);
  const bool overcommit = overcommits(request);
  const bool typed_per_gpu = request.release >= v24_05 && component.find("cpus-per-gpu") != nullptr;
  const Count per_gpu = overcommit && !typed_per_gpu ? 0 : cpus_for_each_gpu(request);

  Count node_floor = positive_option(component, "mincpus").value_or(1);
  if (takes_whole_nodes(component)) {
    node_floor =
        std::max(node_floor, ask_partition<Count>(request, Question::cpus_per_node).value_or(1));
  }
  return {
      .in_job = std::max({saturating_product(overcommit ? layout.nodes : layout.tasks, per_task),
                          saturating_product(gpus(request), per_gpu),
                          saturating_product(layout.nodes, node_floor)}),
      .per_node =
          std::max({saturating_product(overcommit ? 1 : layout.tasks_per_node, per_task),
                    saturating_product(on_each_node(layout.gpus, layout), per_gpu), node_floor})};
}

}  // namespace

Count cpus(const Request& request) { return count_cpus(request).in_job; }
Count cpus_per_node(const Request& request) { return count_cpus(request).per_node; }

std::optional<Count> cpus_per_gpu(const Request& request) {
  const Count gpu_count = gpus(request);
  if (gpu_count == 0) return std::nullopt;
  return largest_share(cpus(request), gpu_count);
}

}  // namespace spolicy
