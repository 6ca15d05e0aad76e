#include "spank/policy/model/rule.hpp"

#include <algorithm>

#include "spank/policy/model/site_fact.hpp"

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
  facts.reserve(expression.facts.size() + expression.indirect.facts.size());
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
  return with_inputs(std::move(facts));
}

std::vector<const Fact*> facts_read(const Template& text) {
  std::vector<const Fact*> facts;
  for (const auto& piece : text.pieces) {
    if (const auto* fact = std::get_if<Fact>(&piece)) facts.push_back(fact);
  }
  return with_inputs(std::move(facts));
}

std::vector<const Fact*> facts_read(const Edit& edit) {
  if (const auto* text = std::get_if<Template>(&edit.value)) return facts_read(*text);
  if (const auto* lua = std::get_if<LuaExpression>(&edit.value))
    return with_inputs(facts_read(*lua));
  std::vector<const Fact*> facts;
  if (const auto* choice = std::get_if<FirstFit>(&edit.value)) {
    for (const Template& name : choice->names) {
      for (const Fact* fact : facts_read(name)) facts.push_back(fact);
    }
  }
  return facts;
}

std::vector<const Fact*> facts_read_with_edits(const Rule& rule) {
  std::vector<const Fact*> facts = facts_read(rule);
  for (const Edit& edit : rule.edits) {
    for (const Fact* fact : facts_read(edit)) facts.push_back(fact);
  }
  return facts;
}

std::optional<std::string> constant_value(const Edit& edit) {
  const auto* text = std::get_if<Template>(&edit.value);
  if (text == nullptr || text->pieces.size() != 1) return std::nullopt;
  const auto* constant = std::get_if<std::string>(&text->pieces.front());
  return constant != nullptr ? std::optional(*constant) : std::nullopt;
}

std::optional<std::string_view> variable_named(std::string_view target) {
  if (!target.starts_with(variable_prefix)) return std::nullopt;
  return target.substr(variable_prefix.size());
}

std::string shown_target(std::string_view target) {
  const auto variable = variable_named(target);
  return std::string(variable ? "$" : "--").append(variable.value_or(target));
}

}  // namespace spolicy
