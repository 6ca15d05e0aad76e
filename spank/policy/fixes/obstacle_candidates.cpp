// The changes that may take a job past an obstacle.
#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/policy/fixes/candidates.hpp"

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

std::vector<Candidate> candidates_for(const Obstacle& obstacle, const Component& component) {
  std::vector<Candidate> found;
  for (const Fix& fix : obstacle.suggestions) {
    std::vector<OptionChange> changes;
    for (const auto& [option, value] : fix)
      changes.push_back({option, value ? Change::set : Change::unset, value});
    found.emplace_back(FixedChanges{changes, kind_of_fix(obstacle, component, fix)});
  }
  for (const GivenOption* given : options_behind(obstacle, component)) {
    if (const auto number = number_in(*given, obstacle.subject)) {
      found.emplace_back(NumberChange{given->name, *number, Direction::lower});
      add_step_to_one(*given, *number, found);
    }
    if (given->name == "partition") continue;
    const auto rest = without_element(*given, obstacle.subject);
    std::vector<OptionChange> drops{{given->name, rest ? Change::set : Change::unset, rest}};
    if (!rest && obstacle.check == Check::gres_kind && obstacle.subject == "gpu") {
      drop_options_for_each_gpu(component, drops);
    }
    found.emplace_back(FixedChanges{std::move(drops), FixedChanges::Kind::last_resort});
  }
  return found;
}

}  // namespace spolicy
