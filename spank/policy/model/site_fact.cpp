#include "spank/policy/model/site_fact.hpp"

#include <set>

namespace spolicy {
namespace {

bool find_path(const SiteFact& from, const SiteFact& to, std::set<const SiteFact*>& seen,
               List& path) {
  path.push_back(from.name);
  for (const Fact* input : inputs_of(from)) {
    const SiteFact* next = input->site();
    if (next == &to) return true;
    if (next != nullptr && seen.insert(next).second && find_path(*next, to, seen, path))
      return true;
  }
  path.pop_back();
  return false;
}

}  // namespace

SiteFact::SiteFact(std::string its_name, Type type, Location its_place)
    : name(std::move(its_name)),
      row(name, type, name, {}, {}, Privacy::recorded, Comparison::exact, {.site = this}),
      where(std::move(its_place)) {}

std::vector<const Fact*> inputs_of(const SiteFact& fact) {
  if (fact.lua) return facts_read(*fact.lua);
  std::vector<const Fact*> keys;
  if (fact.table == nullptr) return keys;
  for (const Fact& key : fact.table->keys) keys.push_back(&key);
  return keys;
}

std::vector<const Fact*> with_inputs(std::vector<const Fact*> facts) {
  std::set<const SiteFact*> seen;
  for (std::size_t at = 0; at < facts.size(); ++at) {
    const SiteFact* own = facts[at]->site();
    if (own == nullptr || !seen.insert(own).second) continue;
    const auto inputs = inputs_of(*own);
    facts.insert(facts.end(), inputs.begin(), inputs.end());
  }
  return facts;
}

List cycle_through(const SiteFact& fact) {
  std::set<const SiteFact*> seen;
  List path;
  if (find_path(fact, fact, seen, path)) path.push_back(fact.name);
  return path;
}

}  // namespace spolicy
