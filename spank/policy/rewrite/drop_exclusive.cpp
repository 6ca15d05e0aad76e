#include "spank/policy/rewrite/drop_exclusive.hpp"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

#include "parser/conflicts/exclusive_options.hpp"
#include "parser/values/text.hpp"

namespace spolicy {
namespace {

bool is_element_named(std::string_view element, std::string_view name) {
  if (element.starts_with("gres/") || element.starts_with("gres:")) element.remove_prefix(5);
  return element.substr(0, element.find_first_of(":=")) == name;
}

std::optional<OptionChange> change_that_drops(const Component& component,
                                              const OptionOrElement& dropped) {
  const std::string option(dropped.option);
  if (component.find(option) == nullptr) return std::nullopt;
  if (dropped.element.empty()) return OptionChange{option, Change::unset};
  const auto elements = split(component.text(option).value_or(""), ',');
  List kept;
  for (const auto element : elements) {
    if (!is_element_named(element, dropped.element)) kept.emplace_back(element);
  }
  if (kept.size() == elements.size()) return std::nullopt;
  if (kept.empty()) return OptionChange{option, Change::unset};
  return OptionChange{option, Change::set, join(kept, ",")};
}

}  // namespace

std::vector<OptionChange> drop_exclusive_options(const Component& component,
                                                 std::string_view option,
                                                 std::optional<std::string_view> gres_name) {
  std::vector<OptionChange> changes;
  for (const OptionOrElement& other : alternatives_to({option, gres_name.value_or("")})) {
    if (auto change = change_that_drops(component, other)) changes.push_back(*std::move(change));
  }
  return changes;
}

std::vector<OptionChange> drop_alternatives_to_tres(const Component& component,
                                                    std::string_view tres) {
  std::vector<OptionChange> changes;
  for (const std::string_view name : {"cpu", "gpu"}) {
    const auto has_name = [name](std::string_view each) { return is_element_named(each, name); };
    if (std::ranges::none_of(split(tres, ','), has_name)) continue;
    std::ranges::move(drop_exclusive_options(component, "tres-per-task", name),
                      std::back_inserter(changes));
  }
  return changes;
}

}  // namespace spolicy
