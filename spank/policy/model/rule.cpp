#include "spank/policy/model/rule.hpp"

#include <algorithm>
#include <array>

#include "spank/policy/lua/source.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

std::string_view to_text(Level level) {
  constexpr std::array<std::string_view, 4> names{"reject", "warn", "note", "audit"};
  return names.at(static_cast<std::size_t>(level));
}

bool lifts(const Rule& exemption, const Rule& rule) {
  const auto& names = exemption.exempts;
  if (names.empty()) return rule.kind == Rule::Kind::check;
  return std::any_of(names.begin(), names.end(),
                     [&rule](const std::string& name) { return name == rule.name || name == "*"; });
}

std::vector<const Clause*> clauses_of(const Rule& rule) {
  std::vector<const Clause*> clauses;
  for (const auto* list : {&rule.when, &rule.unless, &rule.require}) {
    for (const Clause& clause : *list) clauses.push_back(&clause);
  }
  if (rule.limit) clauses.push_back(&*rule.limit);
  if (rule.forbid) clauses.push_back(&*rule.forbid);
  return clauses;
}

std::vector<Fact> facts_read(const Policy& policy, const Rule& rule) {
  std::vector<Fact> facts;
  for (const Clause* clause : clauses_of(rule)) {
    for (const Entry& entry : clause->entries) {
      facts.push_back(entry.fact);
      facts.insert(facts.end(), entry.matcher.facts.begin(), entry.matcher.facts.end());
      for (const auto* bound : {&entry.matcher.min, &entry.matcher.max}) {
        if (!*bound) continue;
        if (const auto* fact = std::get_if<Fact>(&**bound)) facts.push_back(*fact);
      }
    }
    if (!clause->lua) continue;
    for (const auto& name : scan_lua(policy, clause->lua->source).names) {
      if (auto fact = find_fact(policy, name)) facts.push_back(*std::move(fact));
    }
  }
  return facts;
}

}  // namespace spolicy
