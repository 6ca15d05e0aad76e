// Applies the change that `scontrol update` asks for to the options of the job's record.
#include <fmt/core.h>

#include <algorithm>

#include "parser/model/release_differences.hpp"
#include "parser/values/arithmetic.hpp"
#include "parser/values/numbers.hpp"
#include "spank/cluster/request/gres_request.hpp"
#include "spank/job_desc/decode.hpp"
#include "spank/job_desc/field_values.hpp"

namespace spolicy {
namespace {

struct FieldChange {
  std::string_view option;
  FieldValue value;
};

struct Update {
  std::vector<FieldChange> fields;
  std::optional<Count> cpus;  // NumCPUs, which no option stands for.

  [[nodiscard]] const FieldValue* find(std::string_view option) const {
    const auto found = std::ranges::find(fields, option, &FieldChange::option);
    return found == fields.end() ? nullptr : &found->value;
  }
};

// EndTime changes the time limit of a running job by as much as it moves the job's end.
std::optional<Count> minutes_by_end_time(const SlurmRecord& job_desc, const SlurmRecord& job_rec) {
  constexpr Count minute = 60;
  const auto new_end = count_in(job_desc, other_fields().end_time);
  const auto old_end = count_in(job_rec, "end_time");
  const auto limit = count_in(job_rec, "time_limit");
  if (new_end <= 0 || old_end <= 0 || !limit) return std::nullopt;
  return std::max<Count>(*limit + (*new_end - *old_end + minute / 2) / minute, 1);
}

Update read_update(const SlurmRecord& job_desc, const SlurmRecord& job_rec,
                   const ControllerVisibility& visibility, Release release) {
  Update update{.cpus = job_count_in(job_desc, other_fields().min_cpus)};
  for (const OptionField* row : visibility.fields()) {
    // Hold and release must always work. Slurm has already applied a new throttle when it calls the
    // script, and a refusal would not undo that.
    if (row->option == "hold" || row->option == "array") continue;
    FieldValue value = read_field(job_desc, row->field, row->encoding, release);
    if (value.state != FieldValue::State::unset) update.fields.push_back({row->option, value});
  }
  if (const auto minutes = minutes_by_end_time(job_desc, job_rec)) {
    update.fields.push_back({"time", {FieldValue::State::given, std::to_string(*minutes)}});
  }
  if (auto folder = job_desc.text(other_fields().work_dir)) {
    update.fields.push_back({"chdir", {FieldValue::State::given, std::move(folder)}});
  }
  return update;
}

void set_count(Component& component, std::string_view option, Count count) {
  component.set(decoded_option(option, std::to_string(count)));
}

// A record holds the partition's default memory as if it were typed, and 0 if there is none.
bool has_default_memory(const Component& component, Site& site) {
  const std::string_view partitions = component.text("partition").value_or("");
  const std::string_view partition = partitions.substr(0, partitions.find(','));
  bool partition_has_default = false;
  for (const auto& [option, question] : {std::pair("mem", Question::def_mem_per_node),
                                         std::pair("mem-per-cpu", Question::def_mem_per_cpu)}) {
    const Answer answer = site.ask(question, partition);
    const auto* size = std::get_if<Value>(&answer);
    if (size == nullptr) continue;
    partition_has_default = true;
    if (positive_option(component, option) == std::get<Mebibytes>(*size).count) return true;
  }
  return component.text("mem") == "0" && !partition_has_default;
}

// Drops the values that Slurm fills in for every job, since the user may not have typed them.
void drop_record_defaults(const SlurmRecord& job_rec, Site& site, Component& component,
                          UncertainFields& uncertain) {
  const auto drop = [&](std::string_view option, bool is_default) {
    if (!is_default) return;
    component.erase(option);
    uncertain.options.push_back(option);
  };
  const bool default_memory = has_default_memory(component, site);
  drop("mem", default_memory);
  drop("mem-per-cpu", default_memory);
  drop("nodes", component.text("nodes") == "1" && job_count_in(job_rec, "max_nodes") <= 0);
  drop("nice", component.text("nice") == "0");
  drop("job-name", may_be_default_name(component.text("job-name").value_or(""),
                                       job_rec.text_at("argv", 1).value_or("")));
  if (component.text("time-min") == "0") component.erase("time-min");
  uncertain.options.emplace_back("mincpus");
}

Component options_recorded(const SlurmRecord& job_rec, const ControllerVisibility& visibility,
                           Release release, UncertainFields& uncertain) {
  Component component;
  for (const OptionField* row : visibility.fields()) {
    if (row->record_field == nullptr) {
      uncertain.options.push_back(row->option);
      continue;
    }
    FieldValue value = read_field(job_rec, row->record_field, row->encoding, release);
    if (value.state != FieldValue::State::given) continue;
    component.options.push_back(decoded_option(row->option, std::move(value.text)));
  }
  if (auto folder = job_rec.text("work_dir")) {
    component.options.push_back(decoded_option("chdir", std::move(folder)));
  }
  add_site_options(job_rec, "SPANK_", visibility, component);
  drop_site_defaults(visibility, component, uncertain);
  return component;
}

// A record shows an array's size and not its throttle.
void decode_array(const SlurmRecord& job_rec, Component& component, UncertainFields& uncertain) {
  const Count size = count_in(job_rec, "array_task_cnt").value_or(0);
  if (size == 0) return;
  component.set(decoded_option("array", fmt::format("0-{}", size - 1)));
  uncertain.ambiguities.push_back(Ambiguity::throttle_not_in_record);
}

Component after_update(Component component, const Update& update) {
  for (const auto& [option, value] : update.fields) {
    // The two share one field.
    if (option == "mem" || option == "mem-per-cpu") {
      component.erase(option == "mem" ? "mem-per-cpu" : "mem");
    }
    if (value.state == FieldValue::State::given) {
      component.set(decoded_option(option, value.text));
    } else {
      component.erase(option);
    }
  }
  return component;
}

// Gives the job these CPUs as tasks, unless it has a task on each node anyway.
void spread_over_tasks(Component& component, Count cpus) {
  const Count tasks = largest_share(cpus, positive_option(component, "cpus-per-task").value_or(1));
  const auto nodes = parse_node_range(component.text("nodes").value_or("1"));
  component.erase("ntasks");
  if (nodes && tasks > nodes->least) set_count(component, "ntasks", tasks);
}

// A record shows a job's CPUs and not its tasks. This gives the job before and after the update, on
// the guess that each task has `per_task` CPUs.
std::pair<Component, Component> with_task_size(Component before, const Update& update, Count cpus,
                                               Count per_task) {
  if (per_task > 1) set_count(before, "cpus-per-task", per_task);
  spread_over_tasks(before, cpus);
  Component after = after_update(before, update);
  const Count tasks = positive_option(after, "ntasks").value_or(1);
  if (update.find("ntasks-per-node") != nullptr && update.find("ntasks") == nullptr) {
    after.erase("ntasks");
  } else {
    const Count new_per_task = positive_option(after, "cpus-per-task").value_or(1);
    const Count of_tasks = saturating_product(tasks, new_per_task);
    const Count at_least = update.find("ntasks") != nullptr ? of_tasks : 0;
    spread_over_tasks(after, std::max(update.cpus.value_or(of_tasks), at_least));
  }
  return {std::move(before), std::move(after)};
}

}  // namespace

DecodedJob decode_update(const SlurmRecord& job_desc, const SlurmRecord& job_rec,
                         const ControllerVisibility& visibility, Release release, Site& site) {
  DecodedJob decoded;
  const Update update = read_update(job_desc, job_rec, visibility, release);
  if (update.fields.empty() && !update.cpus) return decoded;

  UncertainFields& uncertain = decoded.uncertain;
  Component recorded = options_recorded(job_rec, visibility, release, uncertain);
  drop_record_defaults(job_rec, site, recorded, uncertain);
  // Without a database, a record forgets the QOS that its job asked for.
  if (recorded.find("qos") == nullptr && update.find("qos") == nullptr) {
    uncertain.options.emplace_back("qos");
    uncertain.ambiguities.push_back(Ambiguity::qos_not_in_record);
  }
  std::erase_if(uncertain.options, [&](auto option) { return update.find(option) != nullptr; });
  if (recorded.find("job-name") == nullptr && update.find("job-name") == nullptr) {
    uncertain.ambiguities.push_back(Ambiguity::name_not_in_record);
  }
  if (!has_batch_script(job_rec)) uncertain.ambiguities.push_back(Ambiguity::output_of_srun);
  decode_array(job_rec, recorded, uncertain);
  if (count_in(job_rec, "het_job_id") > 0) {
    uncertain.ambiguities.push_back(Ambiguity::heterogeneous_job);
  }

  // The record of sbatch --external has no script, and unlike an interactive job no program.
  const bool external = by_release::has_external_jobs(release) && !job_rec.text_at("argv", 1);
  const Command command = has_batch_script(job_rec) || external ? Command::sbatch : Command::salloc;
  const Count cpus = std::max<Count>(count_in(job_rec, "min_cpus").value_or(1), 1);
  const Count largest_task = std::min(positive_option(recorded, "mincpus").value_or(1), cpus);
  for (Count per_task = largest_task; per_task > 0; --per_task) {
    // No real node has a CPU count with more divisors, but a held job can ask for one.
    constexpr std::size_t most_candidates = 32;
    if (decoded.candidates.size() + 1 == most_candidates) per_task = 1;
    if (cpus % per_task != 0) continue;
    auto [before, after] = with_task_size(recorded, update, cpus, per_task);
    decoded.candidates.push_back(
        {{.command = command, .release = release, .components = {std::move(after)}},
         Submission{.command = command, .release = release, .components = {std::move(before)}}});
  }
  return decoded;
}

}  // namespace spolicy
