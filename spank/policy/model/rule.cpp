#include "spank/policy/model/rule.hpp"

#include <algorithm>

namespace spolicy {

std::string_view to_text(Level level) {
  switch (level) {
    case Level::reject:
      return "reject";
    case Level::warn:
      return "warn";
    case Level::note:
      return "note";
    case Level::audit:
      break;
  }
  return "audit";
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

std::vector<const Fact*> facts_read(const LuaExpression& expression) {
  std::vector<const Fact*> facts;
  for (const Fact& fact : expression.facts) facts.push_back(&fact);
  for (const Fact& fact : expression.indirect.facts) facts.push_back(&fact);
  return facts;
}

std::vector<const Fact*> facts_read(const Rule& rule) {
  std::vector<const Fact*> facts;
  for (const Clause* clause : clauses_of(rule)) {
    for (const Entry& entry : clause->entries) {
      facts.push_back(&entry.fact);
      for (const Fact& fact : entry.matcher.facts) facts.push_back(&fact);
      for (const auto* bound : {&entry.matcher.min, &entry.matcher.max}) {
        if (!*bound) continue;
        if (const auto* fact = std::get_if<Fact>(&**bound)) facts.push_back(fact);
      }
    }
    if (!clause->lua) continue;
    for (const Fact* fact : facts_read(*clause->lua)) facts.push_back(fact);
  }
  return facts;
}

}  // namespace spolicy
