#include "spank/job_desc/update_keys.hpp"

#include <fmt/format.h>
#include <slurm/slurm.h>

#include <algorithm>
#include <map>

#include "parser/values/numbers.hpp"
#include "parser/values/quoting.hpp"
#include "parser/values/text.hpp"
#include "spank/job_desc/field_table.hpp"

namespace spolicy {
namespace {

// By the name of the field. Empty if it is not one that is updated here.
std::string_view update_key(std::string_view field) {
  // clang-format off
  static const std::map<std::string_view, std::string_view> keys{
      {"account", "Account"}, {"cpus_per_task", "CPUsPerTask"}, {"dependency", "Dependency"},
      {"exc_nodes", "ExcNodeList"}, {"features", "Features"}, {"licenses", "Licenses"},
      {"max_nodes", "NumNodes"}, {"min_cpus", "NumCPUs"}, {"min_nodes", "NumNodes"},
      {"num_tasks", "NumTasks"}, {"partition", "Partition"}, {"pn_min_cpus", "MinCPUsNode"},
      {"pn_min_memory", "MinMemoryNode"}, {"pn_min_tmp_disk", "MinTmpDiskNode"}, {"qos", "QOS"},
      {"req_nodes", "ReqNodeList"}, {"reservation", "ReservationName"},
      {"time_limit", "TimeLimit"}, {"time_min", "TimeMin"}};
  // clang-format on
  const auto found = keys.find(field);
  return found != keys.end() ? found->second : "";
}

// Slurm works out none of a job's counts again when another is lowered.
void add_dependent_counts(const SentJob& after, std::map<std::string_view, SentField>& changed) {
  const auto count = [&after](Field field) {
    const SentValue value = after.value_of(field);
    return std::holds_alternative<std::uint64_t>(value) ? std::get<std::uint64_t>(value) : 1;
  };
  const auto put = [&](Field field, std::uint64_t number) {
    changed.insert_or_assign(field.name, SentField{field, number});
  };
  const OtherFields& other = other_fields();
  const Field task_size = find_option_field("cpus-per-task")->field;
  const Field tasks = find_option_field("ntasks")->field;
  const bool of_nodes = changed.contains("min_nodes") || changed.contains("max_nodes");
  if (changed.contains(task_size.name)) put(task_size, count(task_size));
  if (!of_nodes && !changed.contains(tasks.name) && !changed.contains(task_size.name)) return;
  for (const Field field : {other.min_cpus, find_option_field("mincpus")->field})
    put(field, count(field));
  if (!of_nodes) return;
  put(other.min_nodes, count(other.min_nodes));
  put(tasks, std::max(count(tasks), count(other.min_cpus) / count(task_size)));
  if (after.fields.contains("max_nodes")) put(other.max_nodes, count(other.max_nodes));
}

}  // namespace

std::optional<std::vector<SentField>> fields_to_update(const SentJob& before,
                                                       const SentJob& after) {
  std::map<std::string_view, SentField> changed;
  for (const SentJob* job : {&before, &after}) {
    for (const auto& [name, sent] : job->fields) {
      SentValue value = after.value_of(sent.field);
      if (before.value_of(sent.field) == value) continue;
      const auto* text = std::get_if<std::string>(&sent.value);
      // Slurm keeps "cpu=4" in step with CPUsPerTask.
      if (name == "tres_per_task" && text != nullptr && text->starts_with("cpu") &&
          text->find(',') == std::string::npos)
        continue;
      if (value == SentValue() && text != nullptr) value = std::string();
      changed.emplace(name, SentField{sent.field, std::move(value)});
    }
  }
  add_dependent_counts(after, changed);
  std::vector<SentField> fields;
  for (const auto& [name, sent] : changed) {
    if (update_key(name).empty() || sent.value == SentValue()) return std::nullopt;
    fields.push_back(sent);
  }
  return fields;
}

List scontrol_words(const std::vector<SentField>& fields) {
  std::map<std::string_view, std::string> values;
  for (const auto& [field, value] : fields) {
    const std::string_view key = update_key(field.name);
    if (const auto* text = std::get_if<std::string>(&value)) {
      values[key] = text->empty() ? "" : shell_quoted(*text);
      continue;
    }
    const std::uint64_t bits = std::get<std::uint64_t>(value);
    const auto number = static_cast<Count>(bits & ~MEM_PER_CPU);
    std::string& text = values[(bits & MEM_PER_CPU) != 0 ? "MinMemoryCPU" : key];
    // max_nodes comes before min_nodes.
    text = key.starts_with("Time") && bits != INFINITE ? to_text(Minutes::of(number))
           : key.starts_with("Time")                   ? "UNLIMITED"
           : text.empty()                              ? std::to_string(number)
                                                       : fmt::format("{}-{}", number, text);
  }
  List words;
  for (const auto& [key, text] : values) words.push_back(fmt::format("{}={}", key, text));
  return words;
}

}  // namespace spolicy
