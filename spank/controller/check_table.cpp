#include "spank/controller/check_table.hpp"

#include <map>
#include <string_view>
#include <utility>

namespace spolicy {
namespace {

using Index = CheckTable::Index;

// Where a walk goes on from a part of a rule.
struct Exits {
  Index if_so;
  Index otherwise;
};

// The table is built from its end, so that each part's exits are known. `add` adds the tests of one
// item, and these give the first of all.
template <class Items, class Add>
Index add_each_of(const Items& items, Exits exits, const Add& add) {
  for (auto item = items.rbegin(); item != items.rend(); ++item) exits.if_so = add(*item, exits);
  return exits.if_so;
}

template <class Items, class Add>
Index add_one_of(const Items& items, Exits exits, const Add& add) {
  for (auto item = items.rbegin(); item != items.rend(); ++item) {
    exits.otherwise = add(*item, exits);
  }
  return exits.otherwise;
}

Index size_of(const auto& array) { return static_cast<Index>(array.size()); }

class TableBuilder {
 public:
  CheckTable build(std::span<const Rule* const> checks) && {
    table_.start = add_each_of(checks, {CheckTable::no_check_fires, CheckTable::one_may_fire},
                               [this](const Rule* check, Exits to) { return passes(*check, to); });
    return std::move(table_);
  }

 private:
  // No `when` holds, or an `unless` does, or the demands are met.
  Index passes(const Rule& check, Exits exits) {
    if (has_demands(check)) exits.otherwise = meets_demands(check, exits);
    exits.otherwise = one_holds(check.unless, Use::condition, exits);
    if (check.when.empty()) return exits.otherwise;
    return add_each_of(check.when, exits, [this](const Clause& clause, Exits to) {
      return add_one_of(clause.entries, to, [this](const Entry& entry, Exits next) {
        return add_test(entry, Use::condition, false, next);
      });
    });
  }

  Index meets_demands(const Rule& check, Exits exits) {
    if (check.forbid) exits.if_so = each_entry(*check.forbid, Use::condition, false, exits);
    if (check.limit) exits.if_so = each_entry(*check.limit, Use::limit, true, exits);
    return check.require.empty() ? exits.if_so : one_holds(check.require, Use::require, exits);
  }

  Index one_holds(const std::vector<Clause>& clauses, Use use, Exits exits) {
    return add_one_of(clauses, exits, [&](const Clause& clause, Exits to) {
      return each_entry(clause, use, true, to);
    });
  }

  Index each_entry(const Clause& clause, Use use, bool wanted, Exits exits) {
    if (clause.lua) return exits.otherwise;
    return add_each_of(clause.entries, exits, [&](const Entry& entry, Exits to) {
      return add_test(entry, use, wanted, to);
    });
  }

  Index add_test(const Entry& entry, Use use, bool wanted, Exits exits) {
    const Matcher& matcher = entry.matcher;
    const Index first_operand = size_of(table_.operands);
    const auto below = add_bound(matcher.min, matcher.min_excluded);
    const auto above = add_bound(matcher.max, matcher.max_excluded);
    for (const Value& value : matcher.values) add_operand(value);
    for (const Fact& fact : matcher.facts) add_operand(fact);
    table_.tests.push_back({.patterns = matcher.has_patterns() ? &matcher : nullptr,
                            .fact = index_of(entry.fact),
                            .first_operand = first_operand,
                            .operands_end = size_of(table_.operands),
                            .use = use,
                            .present = matcher.present,
                            .below = below,
                            .above = above,
                            .wanted = wanted,
                            .if_so = exits.if_so,
                            .otherwise = exits.otherwise});
    return size_of(table_.tests) - 1;
  }

  CheckTable::Bounded add_bound(const std::optional<Bound>& bound, bool excluded) {
    if (!bound) return CheckTable::Bounded::no;
    std::visit([this](const auto& limit) { add_operand(limit); }, *bound);
    return excluded ? CheckTable::Bounded::excluding : CheckTable::Bounded::including;
  }

  void add_operand(const Value& value) { table_.operands.emplace_back(value); }
  void add_operand(const Fact& fact) {
    table_.operands.emplace_back(std::in_place_type<Index>, index_of(fact));
  }

  Index index_of(const Fact& fact) {
    const auto [entry, is_new] = fact_indexes_.try_emplace(fact.name, size_of(table_.facts));
    if (is_new) table_.facts.push_back(&fact);
    return entry->second;
  }

  CheckTable table_;
  std::map<std::string_view, Index> fact_indexes_;
};

}  // namespace

CheckTable check_table(std::span<const Rule* const> checks) { return TableBuilder().build(checks); }

}  // namespace spolicy
