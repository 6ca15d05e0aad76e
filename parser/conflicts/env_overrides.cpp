#include "parser/conflicts/env_overrides.hpp"

#include <algorithm>
#include <vector>

#include "parser/conflicts/exclusive_options.hpp"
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
  if (release >= v25_11) stronger.insert(stronger.end(), {"cores-per-socket", "sockets-per-node"});
  const auto binds = [](auto item) { return !is_keyword(item, {"v", "verbose", "q", "quiet"}); };
  if (std::ranges::any_of(split(component.text("cpu-bind").value_or(""), ','), binds) ||
      (release < v23_11 && !is_typed(component, "hint"))) {
    stronger.emplace_back("cpu-bind");
  }
  return stronger;
}

}  // namespace

bool hint_applies(const Component& component, Release release) {
  return component.find("hint") != nullptr &&
         std::ranges::none_of(options_overriding_hint(component, release),
                              [&](auto name) { return component.find(name) != nullptr; });
}

void drop_overridden_variables(Component& component, Release release) {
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
  if (release < v23_11) return;
  if (tres_per_task_mentions(component, "cpu")) {
    override_variables(component, {"tres-per-task"}, {"cpus-per-task", "cpus-per-gpu"});
  }
  if (tres_per_task_has_same_gpus(component))
    override_variables(component, {"tres-per-task"}, {"gpus-per-task"});
  override_both_ways(component, {"cpus-per-task"}, {"cpus-per-gpu"});
}

}  // namespace spolicy
