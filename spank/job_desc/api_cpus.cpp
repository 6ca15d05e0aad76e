#include "spank/job_desc/api_cpus.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include "parser/values/arithmetic.hpp"
#include "spank/cluster/request.hpp"
#include "spank/job_desc/field_values.hpp"

namespace spolicy {
namespace {

// The commands then count from numbers that they replace before they send them.
bool counts_by_gpus(const Amounts& asked) {
  return asked.tasks_per_gpu || asked.cpus_per_gpu ||
         std::ranges::any_of(asked.gpus, [](const GresRequest& each) { return each.per_task > 0; });
}

// Beside a task count, 22.05 gives the CPUs and 24.11 does not. In doubt, the job passes.
bool is_heeded(const Amounts& asked, Release release) {
  return !asked.overcommit && !asked.tasks_per_node && (!asked.tasks || release < Release{23, 2});
}

}  // namespace

bool only_api_asks_for(std::optional<Count> min_cpus, const Amounts& asked, Release release) {
  const Count tasks =
      asked.tasks.value_or(asked.nodes ? asked.nodes->least : asked.listed_hosts.value_or(1));
  return min_cpus > saturating_product(tasks, asked.cpus_per_task.value_or(1)) &&
         is_heeded(asked, release) && !counts_by_gpus(asked);
}

void add_cpus_of_api(const LuaTable& job_desc, Release release, Component& component,
                     UncertainFields& doubts) {
  const Amounts asked = amounts_of(component);
  const auto min_cpus = job_count_in(job_desc, "min_cpus");
  if (!only_api_asks_for(min_cpus, asked, release)) return;
  const auto raise = [&](std::string_view option, Count from, Count to) {
    if (to <= from) return false;
    component.set(described_option(option, std::to_string(to)));
    doubts.options.push_back(option);
    return true;
  };
  const Count tasks = ntasks({asked, Command::sbatch, release, RangeEnd::most});
  const Count task_size = asked.cpus_per_task.value_or(1);
  // Slurm rounds the CPUs down to whole tasks.
  const Count tasks_paid_for = *min_cpus / task_size;
  if (asked.tasks || component.find("tres-per-task") != nullptr) {
    raise("cpus-per-task", task_size, tasks_paid_for * task_size / tasks);
  } else if (raise("ntasks", tasks, tasks_paid_for)) {
    doubts.facts.emplace_back("ntasks");
  }
}

}  // namespace spolicy
