#include "spank/job_desc/api_cpus.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include "parser/model/release_differences.hpp"
#include "parser/values/arithmetic.hpp"
#include "spank/cluster/request/request.hpp"
#include "spank/job_desc/field_values.hpp"

namespace spolicy {
namespace {

// With these options, the commands work out min_cpus from numbers that they do not send.
bool counts_by_gpus(const Amounts& asked) {
  return asked.tasks_per_gpu || asked.cpus_per_gpu ||
         std::ranges::any_of(asked.gpus, [](const GresRequest& each) { return each.per_task > 0; });
}

// Beside a task count, Slurm allocates min_cpus only before 24.11.
bool slurm_applies_min_cpus(const Amounts& asked, Release release) {
  return !asked.overcommit && !asked.tasks_per_node &&
         (!asked.tasks || by_release::min_cpus_holds_beside_tasks(release));
}

// Whether min_cpus is surely more than a command would have sent, and Slurm allocates that many.
bool only_api_asks_for(Count min_cpus, const Amounts& asked, Release release) {
  const Count tasks =
      asked.tasks.value_or(asked.nodes ? asked.nodes->least : asked.listed_hosts.value_or(1));
  return min_cpus > saturating_product(tasks, asked.cpus_per_task.value_or(1)) &&
         slurm_applies_min_cpus(asked, release) && !counts_by_gpus(asked);
}

}  // namespace

void add_cpus_of_api(const SlurmRecord& job_desc, Release release, Component& component,
                     UncertainFields& uncertain) {
  const Count min_cpus = job_count_in(job_desc, other_fields().min_cpus).value_or(0);
  const Count typed_tasks = positive_option(component, "ntasks").value_or(1);
  const Count task_size = positive_option(component, "cpus-per-task").value_or(1);
  // This is so for nearly every job, and saves parsing its other options.
  if (min_cpus <= saturating_product(typed_tasks, task_size)) return;
  Amounts asked = amounts_of(component, release);
  asked.is_as_typed = false;
  if (!only_api_asks_for(min_cpus, asked, release)) {
    const bool is_ignored =
        asked.overcommit || (!asked.tasks_per_node && !counts_by_gpus(asked)) ||
        (asked.tasks_per_gpu && asked.tasks && !by_release::min_cpus_holds_beside_tasks(release));
    if (!is_ignored && min_cpus > cpus({asked, Command::sbatch, release, RangeEnd::least})) {
      component.set(decoded_option(min_cpus_option, std::to_string(min_cpus)));
    }
    return;
  }
  const auto raise = [&](std::string_view option, Count from, Count to) {
    if (to <= from) return false;
    component.set(decoded_option(option, std::to_string(to)));
    uncertain.options.push_back(option);
    return true;
  };
  const Count tasks = ntasks({asked, Command::sbatch, release, RangeEnd::most});
  // Slurm rounds the CPUs down to whole tasks.
  const Count tasks_that_fit = min_cpus / task_size;
  if (asked.tasks || component.find("tres-per-task") != nullptr) {
    raise("cpus-per-task", task_size, tasks_that_fit * task_size / tasks);
  } else if (raise("ntasks", tasks, tasks_that_fit)) {
    uncertain.ambiguities.push_back(Ambiguity::tasks_from_min_cpus);
  }
}

}  // namespace spolicy
