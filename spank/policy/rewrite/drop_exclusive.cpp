#include "spank/policy/rewrite/drop_exclusive.hpp"

#include <algorithm>
#include <array>

#include "parser/values/text.hpp"

namespace spolicy {
namespace {

// "gres:gpu" stands for the element "gpu" of --gres.
constexpr std::array<std::string_view, 6> rival_groups{
    "mem mem-per-cpu mem-per-gpu",
    "gpus gpus-per-node gpus-per-task gpus-per-socket gres:gpu tres-per-task:gpu",
    "cpus-per-task cpus-per-gpu tres-per-task:cpu",
    "requeue no-requeue",
    "exclusive oversubscribe",
    "core-spec thread-spec",
};

bool is_element_named(std::string_view element, std::string_view name) {
  if (element.starts_with("gres/") || element.starts_with("gres:")) element.remove_prefix(5);
  return element.substr(0, element.find_first_of(":=")) == name;
}

std::optional<OptionChange> dropping(const Component& component, std::string_view rival) {
  const std::size_t colon = rival.find(':');
  const std::string option(rival.substr(0, colon));
  if (component.find(option) == nullptr) return std::nullopt;
  if (colon == std::string_view::npos) return OptionChange{option, Change::unset};
  const auto elements = split(component.text(option).value_or(""), ',');
  List kept;
  for (const auto element : elements) {
    if (!is_element_named(element, rival.substr(colon + 1))) kept.emplace_back(element);
  }
  if (kept.size() == elements.size()) return std::nullopt;
  if (kept.empty()) return OptionChange{option, Change::unset};
  return OptionChange{option, Change::set, join(kept, ",")};
}

}  // namespace

std::vector<OptionChange> rivals_dropped(const Component& component, std::string_view option,
                                         std::optional<std::string_view> gres_name) {
  std::string self(option);
  if (gres_name) self.append(":").append(*gres_name);
  std::vector<OptionChange> changes;
  for (const auto group : rival_groups) {
    if (group.find(self) == std::string_view::npos) continue;
    const auto rivals = split(group, ' ');
    if (std::find(rivals.begin(), rivals.end(), self) == rivals.end()) continue;
    for (const auto rival : rivals) {
      if (rival == self) continue;
      if (auto change = dropping(component, rival)) changes.push_back(*std::move(change));
    }
  }
  return changes;
}

}  // namespace spolicy
