#include <algorithm>
#include <vector>

#include "parser/conflicts/conflicts.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

using OptionNames = std::vector<std::string_view>;

void cancel_beside(Component& component, const OptionNames& typed, const OptionNames& cancelled) {
  if (std::ranges::none_of(typed, [&](auto name) { return is_typed(component, name); })) return;
  for (const auto name : cancelled) {
    if (!is_typed(component, name)) component.erase(name);
  }
}

void cancel_each_other(Component& component, const OptionNames& some, const OptionNames& others) {
  cancel_beside(component, some, others);
  cancel_beside(component, others, some);
}

// The options that overrule --hint.
OptionNames hint_rivals(const Component& component, Release release) {
  OptionNames rivals{"ntasks-per-core", "threads-per-core", "extra-node-info"};
  if (release >= v25_11) rivals.insert(rivals.end(), {"cores-per-socket", "sockets-per-node"});
  const auto binds = [](auto item) { return !is_keyword(item, {"v", "verbose", "q", "quiet"}); };
  if (std::ranges::any_of(split(component.text("cpu-bind").value_or(""), ','), binds) ||
      (release < v23_11 && !is_typed(component, "hint"))) {
    rivals.emplace_back("cpu-bind");
  }
  return rivals;
}

}  // namespace

bool is_typed(const Component& component, std::string_view name) {
  const GivenOption* given = component.find(name);
  return given != nullptr && given->origin.kind != Origin::Kind::environment &&
         !given->origin.from_later_group;
}

bool is_later(const Component& component, std::string_view one, std::string_view other) {
  const GivenOption* first = component.find(one);
  const GivenOption* second = component.find(other);
  return first != nullptr && second != nullptr && first > second;
}

bool counts_per_task(const Component& component, std::string_view resource) {
  return has_part(lower_case(component.text("tres-per-task").value_or("")), resource);
}

bool counts_the_same_gpus(const Component& component) {
  const auto gpus = component.text("gpus-per-task").value_or("");
  const auto type = has_part(gpus, ":") ? ":" + lower_case(Cursor{gpus}.take_field(":")) : "";
  return counts_per_task(component, "gres/gpu" + type) ||
         counts_per_task(component, "gres:gpu" + type);
}

bool hint_applies(const Component& component, Release release) {
  return component.find("hint") != nullptr &&
         std::ranges::none_of(hint_rivals(component, release),
                              [&](auto name) { return component.find(name) != nullptr; });
}

void cancel_variables(Component& component, Release release) {
  const OptionNames memory{"mem", "mem-per-cpu", "mem-per-gpu"};
  cancel_beside(component, memory, memory);
  cancel_each_other(component, {"ntasks-per-gpu"}, {"ntasks-per-tres"});
  if (component.find("hint") != nullptr) {
    const OptionNames rivals = hint_rivals(component, release);
    cancel_beside(component, rivals, {"hint"});
    if (std::ranges::none_of(rivals, [&](auto name) { return is_typed(component, name); })) {
      cancel_beside(component, {"hint"}, rivals);
    }
  }
  if (release < v23_11) return;
  if (counts_per_task(component, "cpu")) {
    cancel_beside(component, {"tres-per-task"}, {"cpus-per-task", "cpus-per-gpu"});
  }
  if (counts_the_same_gpus(component))
    cancel_beside(component, {"tres-per-task"}, {"gpus-per-task"});
  cancel_each_other(component, {"cpus-per-task"}, {"cpus-per-gpu"});
}

}  // namespace spolicy
