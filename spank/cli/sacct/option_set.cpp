#include "spank/cli/sacct/option_set.hpp"

#include <map>
#include <vector>

#include "parser/options/option_table.hpp"
#include "parser/values/cursor.hpp"
#include "spank/policy/facts/fact_table.hpp"

namespace spolicy {

OptionSet option_set(std::string_view names) {
  OptionSet set;
  for (Cursor rest{names}; !rest.done();) {
    const Option* option = find_option(rest.take_field(" "));
    set.set(option != nullptr ? static_cast<std::size_t>(option - all_options().data())
                              : set.size() - 1);
  }
  return set;
}

OptionSet options_of(const Fact& fact) {
  if (fact.kind != Fact::Kind::row) {
    thread_local std::map<std::string, OptionSet> by_key;
    const auto [place, is_new] = by_key.try_emplace(fact.key);
    if (is_new) place->second = option_set(fact.key);
    return place->second;
  }
  if (fact.site() != nullptr) return option_set(fact.details().options);
  static const auto of_rows = [] {
    std::vector<OptionSet> sets;
    for (const FactRow& row : all_facts()) sets.push_back(option_set(row.details.options));
    return sets;
  }();
  return of_rows.at(static_cast<std::size_t>(fact.row - all_facts().data()));
}

}  // namespace spolicy
