// GPUs, other generic resources, and licenses.
#include "parser/values/arithmetic.hpp"
#include "parser/values/resources.hpp"
#include "spank/cluster/request/request.hpp"

namespace spolicy {
namespace {

Count count_named(const std::vector<Resource>& resources, std::string_view name) {
  Count sum = 0;
  for (const auto& resource : resources) {
    if (resource.name == name) sum = saturating_sum(sum, resource.count);
  }
  return sum;
}

}  // namespace

Count gpus_per_node(const Request& request) {
  const TaskLayout& layout = lay_out(request);
  return on_each_node(layout.gpus, layout);
}

Count untyped_gpus(const Request& request) {
  const TaskLayout& layout = lay_out(request);
  for (const auto& gres : layout.gpus) {
    if (!gres.type) return in_job(gres, layout);
  }
  return 0;
}

std::vector<std::string> gpu_types(const Request& request) {
  std::vector<std::string> types;
  for (const auto& gres : request.asked.gpus) {
    if (gres.type) types.push_back(*gres.type);
  }
  return types;
}

Count gres_count(const Request& request, const Component& component, std::string_view name) {
  if (name == "gpu") return gpus_per_node(request);
  return on_each_node(gres_requests(component, name, request.release), lay_out(request));
}

Count license_count(const Request& request, const Component& component, std::string_view name) {
  // From 25.11, the commands append --resources to the job's licences.
  Count per_job = 0;
  for (const auto* option : {"licenses", "resources"}) {
    const auto listed = parse_licenses(component.text(option).value_or(""));
    per_job = saturating_sum(per_job, count_named(listed, name));
  }
  const auto per_task =
      parse_tres(component.text("tres-per-task").value_or(""), "license", request.release);
  return saturating_sum(per_job, saturating_product(count_named(per_task, name), ntasks(request)));
}

}  // namespace spolicy
