// Applies the change that `scontrol update` asks for to the options of a queued job.
#include <slurm/slurm.h>

#include <algorithm>
#include <span>
#include <utility>

#include "parser/model/release_differences.hpp"
#include "parser/options/option_queries.hpp"
#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "spank/cluster/request/amounts.hpp"
#include "spank/job_desc/as_typed.hpp"
#include "spank/job_desc/decode.hpp"
#include "spank/job_desc/field_values.hpp"
#include "spank/job_desc/partial_update.hpp"
#include "spank/job_desc/queued_job.hpp"

namespace spolicy {
namespace {

struct FieldChange {
  std::string_view option;
  FieldValue value;
  std::size_t step = step_of_update(option);
};

bool has_change(std::span<const FieldChange> changes, std::string_view option) {
  return std::ranges::find(changes, option, &FieldChange::option) != changes.end();
}

// Slurm takes a count that is not given as 1.
Count count_of(const Component& component, std::string_view option) {
  return positive_option(component, option).value_or(1);
}

// EndTime changes the time limit of a running job by as much as it moves the job's end.
std::optional<Count> minutes_by_end_time(const SlurmRecord& job_desc, const SlurmRecord& job_rec) {
  constexpr Count minute = 60;
  const auto new_end = count_in(job_desc, other_fields().end_time);
  const auto old_end = count_in(job_rec, "end_time");
  const auto limit = count_in(job_rec, "time_limit");
  if (new_end <= 0 || old_end <= 0 || !limit) return std::nullopt;
  return std::max<Count>(*limit + (*new_end - *old_end + minute / 2) / minute, 1);
}

// In the order in which Slurm makes them.
std::vector<FieldChange> read_changes(const SlurmRecord& job_desc, const SlurmRecord& job_rec,
                                      const ControllerVisibility& visibility, Release release) {
  std::vector<FieldChange> changes;
  const auto add_count = [&](std::string_view option, std::optional<Count> count) {
    if (count) changes.push_back({option, {FieldValue::State::given, std::to_string(*count)}});
  };
  for (const OptionField* row : visibility.fields()) {
    // Hold and release must always work. Slurm has already applied a new throttle when it calls the
    // script, and a refusal would not undo that. The others it ignores in an update.
    if (is_keyword(row->option, {"hold", "array", "overcommit", "ntasks-per-gpu", "ntasks-per-core",
                                 "container", "batch"}))
      continue;
    FieldValue value = read_field(job_desc, row->field, row->encoding, release);
    if (value.state == FieldValue::State::unset) continue;
    // Slurm records a MinMemoryCPU of 0 as all the memory of a node.
    changes.push_back(
        {row->option == "mem-per-cpu" && value.text == "0" ? "mem" : row->option, value});
  }
  add_count(min_cpus_option, job_count_in(job_desc, other_fields().min_cpus));
  add_count("time", minutes_by_end_time(job_desc, job_rec));
  if (auto folder = job_desc.text(other_fields().work_dir)) {
    changes.push_back({"chdir", {FieldValue::State::given, std::move(folder)}});
  }
  std::ranges::stable_sort(changes, {}, &FieldChange::step);
  return changes;
}

class Update {
 public:
  Update(const SlurmRecord& job_desc, const SlurmRecord& job_rec, const JobMessage* description,
         Release release)
      : job_desc_(job_desc), job_rec_(job_rec), description_(description), release_(release) {}

  [[nodiscard]] Component applied(Component component, std::span<const FieldChange> changes) const {
    for (const auto& [option, value, step] : changes) {
      if (option == "nodes") {
        change_nodes(component);
        continue;
      }
      // Each pair shares one field.
      if (option == "mem" || option == "mem-per-cpu") {
        component.erase(option == "mem" ? "mem-per-cpu" : "mem");
      }
      if (value.state == FieldValue::State::given) {
        component.set(decoded_option(option, value.text));
      } else if (option != "exclusive") {  // Slurm lets only an operator give up whole nodes.
        component.erase(option);
      }
    }
    follow_counts(component, changes);
    return component;
  }

  // What Slurm makes of min_cpus for a job that has these options after an update of its nodes.
  [[nodiscard]] Count cpus_for_nodes(const Component& component) const {
    const Count on_each =
        std::max(count_of(component, "cpus-per-task"), count_of(component, "mincpus"));
    return std::max(count_of(component, min_cpus_option),
                    saturating_product(least_nodes(), on_each));
  }

 private:
  [[nodiscard]] Count least_nodes() const {
    const auto given = job_count_in(job_desc_, other_fields().min_nodes);
    return given ? *given : job_count_in(job_rec_, "min_nodes").value_or(1);
  }

  // Slurm keeps the end of the range that the update leaves out.
  void change_nodes(Component& component) const {
    const auto most = job_count_in(job_desc_, other_fields().max_nodes);
    set_node_counts(component, least_nodes(),
                    most.value_or(max_nodes_of_queued_job(job_rec_, description_)));
  }

  // What Slurm works out again from the new counts. Otherwise a job keeps its number of CPUs, even
  // with fewer or smaller tasks.
  void follow_counts(Component& component, std::span<const FieldChange> changes) const {
    const auto has = [changes](std::string_view option) { return has_change(changes, option); };
    const auto set_count = [&](std::string_view option, Count count) {
      component.set(decoded_option(option, std::to_string(count)));
    };
    const auto per_node = positive_option(component, "ntasks-per-node");
    if (per_node && !has("ntasks") && (has("nodes") || has("ntasks-per-node"))) {
      const Count tasks = saturating_product(least_nodes(), *per_node);
      if (positive_option(component, "ntasks") < tasks) set_count("ntasks", tasks);
    }
    add_task_for_each_node(component);
    const Count of_tasks =
        saturating_product(count_of(component, "ntasks"), count_of(component, "cpus-per-task"));
    // This is so even under --overcommit.
    if (has("nodes") && of_tasks > count_of(component, min_cpus_option))
      return set_count(min_cpus_option, of_tasks);
    if (has(min_cpus_option)) return;
    if (has("mincpus") && positive_option(component, "mincpus")) {
      set_count(min_cpus_option, saturating_product(count_of(component, "mincpus"), least_nodes()));
    } else if (has("ntasks") && by_release::update_of_tasks_resets_cpus(release_)) {
      set_count(min_cpus_option, count_of(component, "ntasks"));
    }
  }

  const SlurmRecord& job_desc_;
  const SlurmRecord& job_rec_;
  const JobMessage* description_;
  Release release_;
};

Command command_of_queued_job(const SlurmRecord& job_rec, const JobMessage* description,
                              Release release) {
  const bool has_script = description != nullptr ? description->script_buf != nullptr
                                                 : job_rec.text("script").has_value();
  // The record of sbatch --external has no script, and unlike an interactive job no program.
  const bool is_external =
      !has_script && by_release::has_external_jobs(release) && !job_rec.text_at("argv", 1);
  const bool is_later_component = count_in(job_rec, "het_job_offset") > 0 && job_rec.text("std_in");
  return has_script || is_external || is_later_component ? Command::sbatch : Command::salloc;
}

void note_ambiguities(const SlurmRecord& job_rec, const Submission& after,
                      UncertainFields& uncertain) {
  const Component& component = after.components.front();
  // Without a database, a record forgets the QOS that its job asked for.
  if (component.find("qos") == nullptr && !job_rec.text("qos")) {
    uncertain.options.emplace_back("qos");
    uncertain.ambiguities.push_back(Ambiguity::qos_not_in_record);
  }
  if (component.find("job-name") == nullptr) {
    uncertain.ambiguities.push_back(Ambiguity::name_not_in_record);
  }
  if (after.command != Command::sbatch) uncertain.ambiguities.push_back(Ambiguity::output_of_srun);
  if (count_in(job_rec, "het_job_id") > 0) {
    uncertain.ambiguities.push_back(Ambiguity::heterogeneous_job);
  }
}

}  // namespace

DecodedJob decode_update(const SlurmRecord& job_desc, const QueuedJob& job,
                         const ControllerVisibility& visibility, Release release, Site& site) {
  const SlurmRecord& job_rec = job.job_rec;
  const std::vector<FieldChange> changes = read_changes(job_desc, job_rec, visibility, release);
  if (changes.empty()) return {};

  DecodedJob decoded;
  const JobMessage* description = job.description();
  const Component recorded =
      options_of_queued_job(job_rec, description, visibility, release, decoded.uncertain);
  const Update update(job_desc, job_rec, description, release);
  const Command command = command_of_queued_job(job_rec, description, release);
  const auto after_first = [&](std::size_t count) {
    Component component = update.applied(recorded, std::span(changes).first(count));
    choose_gpu_option(component, release, {}, visibility);
    return Submission{.command = command,
                      .release = release,
                      .components = {std::move(component)},
                      .tasks_counted = true};
  };
  decoded.candidates.push_back({after_first(changes.size()), after_first(0)});
  std::erase_if(decoded.uncertain.options,
                [&](std::string_view option) { return has_change(changes, option); });
  note_ambiguities(job_rec, decoded.candidates.front().submission, decoded.uncertain);

  const bool is_pending =
      (count_in(job_rec, "job_state").value_or(0) & JOB_STATE_BASE) == JOB_PENDING;
  const bool may_stop =
      description != nullptr && may_stop_late(*job_desc.message(), *description, is_pending, site);
  for (std::size_t count = 1; count < changes.size(); ++count) {
    const std::size_t last = changes[count - 1].step;
    if (last != changes[count].step && (may_stop || last < steps_before_checks)) {
      decoded.partly_updated.push_back(after_first(count));
    }
  }
  const auto nodes = std::ranges::find(changes, "nodes", &FieldChange::option);
  if (may_stop && nodes != changes.end()) {
    // Slurm raises the CPUs for a new number of nodes before it checks that number.
    const auto earlier = static_cast<std::size_t>(nodes - changes.begin());
    Submission& part = decoded.partly_updated.emplace_back(after_first(earlier));
    const Component& whole = decoded.candidates.front().submission.components.front();
    part.components.front().set(
        decoded_option(min_cpus_option, std::to_string(update.cpus_for_nodes(whole))));
  }
  return decoded;
}

}  // namespace spolicy
