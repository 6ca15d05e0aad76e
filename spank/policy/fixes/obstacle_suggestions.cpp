// The changes that may take a job past an obstacle.
#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/policy/fixes/suggestions.hpp"

namespace spolicy {
namespace {

FixedChanges::Kind kind_of_fix(const Obstacle& obstacle, const Component& component,
                               const Fix& fix) {
  if (std::ranges::any_of(fix, [](const auto& change) { return !change.value; }))
    return FixedChanges::Kind::last_resort;
  const auto asked = component.text(fix.front().option);
  const bool is_typo = obstacle.check <= Check::license && &fix == &obstacle.suggestions.front() &&
                       asked && nearest(lower_case(*asked), Names{fix.front().value.value()});
  return is_typo ? FixedChanges::Kind::correction : FixedChanges::Kind::whole;
}

}  // namespace

std::vector<Suggestion> suggestions_for(const Obstacle& obstacle, const Component& component,
                                        Release release) {
  std::vector<Suggestion> found;
  for (const Fix& fix : obstacle.suggestions)
    found.emplace_back(FixedChanges{fix, kind_of_fix(obstacle, component, fix)});
  for (const GivenOption* given : options_behind(obstacle, component)) {
    if (const auto number = number_in(*given, obstacle.subject, Direction::lower, release)) {
      found.emplace_back(NumberChange{given->name, *number, Direction::lower});
      add_step_to_one(*given, *number, found);
    }
    if (given->name == "partition") continue;
    std::vector<OptionChange> drops{
        change_to(given->name, without_element(*given, obstacle.subject))};
    if (!drops.front().value && obstacle.check == Check::gres_kind && obstacle.subject == "gpu") {
      drop_options_for_each_gpu(component, drops);
    }
    found.emplace_back(FixedChanges{std::move(drops), FixedChanges::Kind::last_resort});
  }
  return found;
}

}  // namespace spolicy
