#include "spank/job_desc/queued_job.hpp"

#include <fmt/core.h>
#include <slurm/slurm.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "parser/options/option_queries.hpp"
#include "parser/values/numbers.hpp"
#include "spank/cluster/request/amounts.hpp"
#include "spank/job_desc/field_values.hpp"

namespace spolicy {
namespace {

Component options_recorded(const SlurmRecord& job_rec, const JobMessage* description,
                           const ControllerVisibility& visibility, Release release,
                           UncertainFields& uncertain) {
  const SlurmRecord copy(description);
  Component component;
  for (const OptionField* row : visibility.fields()) {
    const bool is_in_lua = row->record_field != nullptr;
    if (!is_in_lua && (description == nullptr || !is_shown_for_queued_job(*row))) {
      uncertain.options.push_back(row->option);
      continue;
    }
    FieldValue value = is_in_lua ? read_field(job_rec, row->record_field, row->encoding, release)
                                 : read_field(copy, row->field, row->encoding, release);
    const bool is_count =
        row->encoding == Encoding::count || row->encoding == Encoding::short_count;
    if (value.state != FieldValue::State::given || (is_count && value.text == "0")) continue;
    component.options.push_back(decoded_option(row->option, std::move(value.text)));
  }
  if (auto folder = job_rec.text("work_dir")) {
    component.options.push_back(decoded_option("chdir", std::move(folder)));
  }
  add_site_options(job_rec, visibility, component);
  drop_site_defaults(visibility, component, uncertain);
  return component;
}

// Drops the values that Slurm fills in for every job, since the user has not typed them.
void drop_record_defaults(const SlurmRecord& job_rec, const JobMessage* description,
                          Component& component, UncertainFields& uncertain) {
  const auto lacks_flag = [&](std::uint64_t flag) {
    return description != nullptr && (description->bitflags & flag) == 0;
  };
  if (lacks_flag(JOB_MEM_SET)) {
    component.erase("mem");
    component.erase("mem-per-cpu");
  }
  if (lacks_flag(JOB_CPUS_SET) && component.text("cpus-per-task") == "1") {
    component.erase("cpus-per-task");
  }
  if (lacks_flag(JOB_NTASKS_SET) &&
      positive_option(component, "ntasks") <= count_in(job_rec, "min_nodes")) {
    component.erase("ntasks");
  }
  if (count_in(job_rec, "time_min") == 0) component.erase("time-min");
  const auto drop = [&](std::string_view option, bool may_be_default) {
    if (!may_be_default) return;
    component.erase(option);
    uncertain.options.push_back(option);
  };
  drop("nice", component.text("nice") == "0");
  drop("job-name", may_be_default_name(component.text("job-name").value_or(""),
                                       program_of(SlurmRecord(description))));
  uncertain.options.emplace_back("mincpus");
}

// A record shows an array's size and not its throttle.
void decode_array(const SlurmRecord& job_rec, Component& component, UncertainFields& uncertain) {
  const Count size = count_in(job_rec, "array_task_cnt").value_or(0);
  if (size == 0) return;
  component.set(decoded_option("array", fmt::format("0-{}", size - 1)));
  uncertain.ambiguities.push_back(Ambiguity::throttle_not_in_record);
}

void add_implied_gpus(const SlurmRecord& job_rec, Component& component) {
  const std::string start = fmt::format("{}=", implied_gpus_variable);
  for (const std::string& variable : job_rec.texts_in("spank_job_env")) {
    if (variable.starts_with(start) && component.find("gpus") == nullptr) {
      component.set(decoded_option("gpus", variable.substr(start.size())));
    }
  }
}

}  // namespace

void set_node_counts(Component& component, Count least, Count most) {
  least = std::max<Count>(least, 1);
  component.erase("nodes");
  component.erase(no_max_nodes_option);
  if (least == 1 && most == 0) return;
  component.set(decoded_option(
      "nodes", most > least ? fmt::format("{}-{}", least, most) : std::to_string(least)));
  if (most == 0) component.set(decoded_option(no_max_nodes_option, std::nullopt));
}

// From 26.05, Slurm gives a job with tasks and no maximum the number of its tasks, and a flag.
Count max_nodes_of_queued_job(const SlurmRecord& job_rec, const JobMessage* description) {
  constexpr std::uint64_t implicit_max_nodes = std::uint64_t{1} << 47U;
  const bool is_implicit = description != nullptr &&
                           (description->bitflags & implicit_max_nodes) != 0 &&
                           description->max_nodes == description->num_tasks;
  return is_implicit ? 0 : job_count_in(job_rec, "max_nodes").value_or(0);
}

Component options_of_queued_job(const SlurmRecord& job_rec, const JobMessage* description,
                                const ControllerVisibility& visibility, Release release,
                                UncertainFields& uncertain) {
  Component component = options_recorded(job_rec, description, visibility, release, uncertain);
  drop_record_defaults(job_rec, description, component, uncertain);
  set_node_counts(component, job_count_in(job_rec, "min_nodes").value_or(1),
                  max_nodes_of_queued_job(job_rec, description));
  if (const auto cpus = job_count_in(job_rec, "min_cpus")) {
    component.set(decoded_option(min_cpus_option, std::to_string(*cpus)));
  }
  decode_array(job_rec, component, uncertain);
  add_implied_gpus(job_rec, component);
  return component;
}

}  // namespace spolicy
