#include "parser/conflicts/env_overrides.hpp"

#include <algorithm>
#include <vector>

#include "parser/conflicts/exclusive_options.hpp"
#include "parser/model/release_differences.hpp"
#include "parser/options/option_queries.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

using OptionNames = std::vector<std::string_view>;

// If the user typed any option of `winners`, drops each option of `overridden` that came from the
// environment.
void override_variables(Component& component, const OptionNames& winners,
                        const OptionNames& overridden) {
  if (std::ranges::none_of(winners, [&](auto name) { return is_typed(component, name); })) return;
  for (const auto name : overridden) {
    if (!is_typed(component, name)) component.erase(name);
  }
}

void override_both_ways(Component& component, const OptionNames& some, const OptionNames& others) {
  override_variables(component, some, others);
  override_variables(component, others, some);
}

OptionNames options_overriding_hint(const Component& component, Release release) {
  OptionNames stronger{"ntasks-per-core", "threads-per-core", "extra-node-info"};
  if (by_release::cores_and_sockets_override_hint(release))
    stronger.insert(stronger.end(), {"cores-per-socket", "sockets-per-node"});
  const auto binds = [](auto item) { return !is_keyword(item, {"v", "verbose", "q", "quiet"}); };
  if (std::ranges::any_of(split(component.text("cpu-bind").value_or(""), ','), binds) ||
      (by_release::any_cpu_bind_overrides_hint(release) && !is_typed(component, "hint"))) {
    stronger.emplace_back("cpu-bind");
  }
  return stronger;
}

// Whether the component has an option that Slurm stores, in whole or in part, where `option` goes.
bool shares_field_with_another(const Component& component, std::string_view option) {
  const auto has = [&](std::string_view name) { return component.find(name) != nullptr; };
  if (const auto other = option_sharing_storage(option); other && has(*other)) return true;
  if (option == "gpu-bind" || option == "tres-bind") return has("gpu-bind") && has("tres-bind");
  OptionNames levels{"sockets-per-node", "cores-per-socket", "threads-per-core"};
  if (option == "extra-node-info") return std::ranges::any_of(levels, has);
  const auto stated = split(component.text("extra-node-info").value_or(""), ':');
  levels.resize(std::min(levels.size(), stated.size()));
  return std::ranges::find(levels, option) != levels.end();
}

}  // namespace

bool overrides_another_option(const Component& component, std::string_view option,
                              Release release) {
  Component with{component.options};
  Component without{component.options};
  without.erase(option);
  drop_overridden_variables(with, release);
  drop_overridden_variables(without, release);
  const auto is_lost = [&](const GivenOption& given) { return with.find(given.name) == nullptr; };
  return shares_field_with_another(component, option) ||
         std::ranges::any_of(without.options, is_lost) ||
         (hint_applies(without, release) && !hint_applies(with, release));
}

bool hint_applies(const Component& component, Release release) {
  return component.find("hint") != nullptr &&
         std::ranges::none_of(options_overriding_hint(component, release),
                              [&](auto name) { return component.find(name) != nullptr; });
}

std::optional<std::string> find_conflict_before_overrides(const Component& component,
                                                          Release release) {
  const auto list = component.text("tres-per-task");
  if (!list || !by_release::tres_per_task_repeats_options(release) ||
      by_release::is_unknown(release))
    return std::nullopt;
  const auto is_variable = [&](std::string_view name) {
    return component.find(name) != nullptr && !is_typed(component, name);
  };
  // Slurm has by then copied --cpus-per-task into --tres-per-task.
  if (is_variable("tres-per-task") && is_variable("cpus-per-gpu") &&
      component.find("cpus-per-task") != nullptr)
    return "the variables for --tres-per-task and --cpus-per-gpu exclude each other";
  // It looks for the variable's "gres/gpu" in "gres/gpu:a100=1", and takes the type for its count.
  Cursor gpus{list->substr(std::min(list->find("gres/gpu"), list->size()))};
  if (is_variable("gpus-per-task") &&
      !has_part(component.text("gpus-per-task").value_or(""), ":") && gpus.skip("gres/gpu:") &&
      !gpus.at_one_of(decimal_digits))
    return "--tres-per-task names a type of GPU, and the variable for --gpus-per-task does not";
  return std::nullopt;
}

void drop_overridden_variables(Component& component, Release release) {
  if (component.options.size() < 2) return;
  OptionNames memory = alternative_options("mem");
  memory.emplace_back("mem");
  override_variables(component, memory, memory);
  override_both_ways(component, {"ntasks-per-gpu"}, {"ntasks-per-tres"});
  if (component.find("hint") != nullptr) {
    const OptionNames stronger = options_overriding_hint(component, release);
    override_variables(component, stronger, {"hint"});
    if (std::ranges::none_of(stronger, [&](auto name) { return is_typed(component, name); })) {
      override_variables(component, {"hint"}, stronger);
    }
  }
  if (!by_release::tres_per_task_repeats_options(release)) return;
  if (tres_per_task_mentions(component,
                             by_release::tres_per_task_uses_equals(release) ? "cpu" : "cpu:")) {
    override_variables(component, {"tres-per-task"}, {"cpus-per-task", "cpus-per-gpu"});
  }
  if (tres_per_task_has_same_gpus(component))
    override_variables(component, {"tres-per-task"}, {"gpus-per-task"});
  override_both_ways(component, {"cpus-per-task"}, {"cpus-per-gpu"});
}

}  // namespace spolicy
