#include "spank/host/slurm/load_job.hpp"

#include <algorithm>
#include <span>

#include "parser/values/arithmetic.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/numbers.hpp"
#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

// From "gpu:a100:2(IDX:0,3),fpga(CNT:1)".
std::vector<Resource> gres_in_detail(std::string_view detail) {
  constexpr std::string_view count_label = "CNT:";
  std::vector<Resource> found;
  for (std::string_view piece : split(detail, ')')) {
    if (piece.starts_with(',')) piece.remove_prefix(1);
    const std::size_t bracket = piece.find('(');
    const std::string_view inside = piece.substr(bracket + 1);
    std::string element(piece.substr(0, bracket));
    if (inside.starts_with(count_label))
      element.append(":").append(inside.substr(count_label.size()));
    found.push_back(gres_element(element, built_for));
  }
  return found;
}

std::optional<Mebibytes> memory_on(const AllocatedNode& node, const job_info_t& job) {
  const auto size = static_cast<Count>(job.pn_min_memory & ~MEM_PER_CPU);
  const std::string_view per_gpu = text_of(job.mem_per_tres);
  if (!per_gpu.empty()) {
    const auto each = parse_integer(per_gpu.substr(per_gpu.find_last_of(":=") + 1));
    const Count gpus = node.count_of("gpu", std::nullopt);
    if (each && gpus > 0) return Mebibytes::of(saturating_product(*each, gpus));
  }
  if (size == 0 || job.pn_min_memory == NO_VAL64) return std::nullopt;
  const bool is_per_cpu = (job.pn_min_memory & MEM_PER_CPU) != 0;
  return Mebibytes::of(is_per_cpu ? saturating_product(size, node.cpus) : size);
}

// The job's own record has these only in a form that libslurm keeps to itself.
std::vector<Count> cpus_on_each_node(void* libslurm, std::uint32_t id) {
  resource_allocation_response_msg_t* reply = nullptr;
  std::vector<Count> cpus;
  if (SLURM_API(libslurm, slurm_allocation_lookup)(JobIdArgument{id}, &reply) != SLURM_SUCCESS)
    return cpus;
  for (std::uint32_t group = 0; reply != nullptr && group < reply->num_cpu_groups; ++group) {
    cpus.insert(cpus.end(), reply->cpu_count_reps[group], reply->cpus_per_node[group]);
  }
  SLURM_API(libslurm, slurm_free_resource_allocation_response_msg)(reply);
  return cpus;
}

}  // namespace

std::shared_ptr<job_info_msg_t> load_job(void* libslurm, std::uint32_t id, std::uint16_t flags) {
  auto& release = SLURM_API(libslurm, slurm_free_job_info_msg);
  job_info_msg_t* reply = nullptr;
  const int status = SLURM_API(libslurm, slurm_load_job)(&reply, JobIdArgument{id}, flags);
  if (status != SLURM_SUCCESS || reply == nullptr) return nullptr;
  return {reply, &release};
}

std::optional<Allocation> load_allocation(void* libslurm, std::uint32_t id) {
  const auto reply = load_job(libslurm, id, SHOW_ALL | SHOW_DETAIL | SHOW_LOCAL);
  if (!reply) return std::nullopt;
  const std::span jobs(reply->job_array, reply->record_count);
  const auto job = std::ranges::find(jobs, id, id_of<job_info_t>);
  if (job == jobs.end()) return std::nullopt;
  const std::vector<Count> cpus = cpus_on_each_node(libslurm, id);
  Allocation allocation{.job = id, .limits_threads = job->threads_per_core != NO_VAL16};
  const bool is_whole = for_each_host(text_of(job->nodes), [&](const std::string& name) {
    const std::size_t index = allocation.nodes.size();
    if (index == cpus.size()) return false;
    AllocatedNode& node = allocation.nodes.emplace_back(AllocatedNode{name, cpus[index]});
    if (index < job->gres_detail_cnt)
      node.gres = gres_in_detail(text_of(job->gres_detail_str[index]));
    node.memory = memory_on(node, *job);
    return true;
  });
  return is_whole && !allocation.nodes.empty() ? std::optional(allocation) : std::nullopt;
}

}  // namespace spolicy
