#include "spank/job_desc/controller_visibility.hpp"

#include <algorithm>
#include <set>

#include "parser/values/text.hpp"
#include "spank/host/audit/audit.hpp"
#include "spank/job_desc/client_only.hpp"

namespace spolicy {
namespace {

bool has_name(const std::vector<std::string_view>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

void add_options_of(const Fact& fact, std::set<std::string, std::less<>>& options) {
  if (fact.kind != Fact::Kind::row) {
    options.insert(fact.key);
    return;
  }
  for (const auto option : split(fact.row->options, ' ')) options.emplace(option);
}

std::set<std::string, std::less<>> options_named(const Policy& policy) {
  std::set<std::string, std::less<>> options;
  for (const Rule& rule : policy.rules) {
    for (const Fact& fact : facts_read(policy, rule)) add_options_of(fact, options);
    for (const auto* text : {&rule.message, &rule.hint}) {
      if (!*text) continue;
      for (const auto& piece : (*text)->pieces) {
        if (const auto* fact = std::get_if<Fact>(&piece)) add_options_of(*fact, options);
      }
    }
  }
  return options;
}

// Lua may name a fact in ways that no scan finds, and `changed` may list any.
bool may_read_any_fact(const Policy& policy) {
  return std::ranges::any_of(policy.rules, [](const Rule& rule) {
    if (rule.kind == Rule::Kind::rewrite) return false;
    return std::ranges::any_of(clauses_of(rule), [](const Clause* clause) {
      return clause->lua || std::ranges::any_of(clause->entries, [](const Entry& entry) {
               return entry.fact.name == "changed";
             });
    });
  });
}

// A client-only exemption still tells of many a job that it is not exempt, unless it would compare
// a text that arrives changed.
bool runs_in_controller(const Policy& policy, const Rule& rule) {
  if (!why_client_only(policy, rule)) return true;
  return rule.kind == Rule::Kind::exemption &&
         std::ranges::none_of(facts_read(policy, rule), [](const Fact& fact) {
           return has_fidelity(fact, Fidelity::presence);
         });
}

}  // namespace

ControllerVisibility::ControllerVisibility(const Policy& policy)
    : policy_(policy), audits_(may_audit(policy)), rewritten_(rewritten_options(policy)) {
  const bool everything = audits_ || may_read_any_fact(policy);
  const auto named = options_named(policy);
  for (const OptionField& field : all_option_fields()) {
    if (everything || field.computed_from || named.contains(field.option)) {
      fields_.push_back(&field);
    }
  }
  for (const SiteOption& option : policy.options) site_options_.push_back("site-" + option.name);
  for (const Rule& rule : policy.rules) runs_.push_back(runs_in_controller(policy, rule));
  for (const FactRow& row : all_facts()) known_rows_.push_back(!why_never_told({.row = &row}, {}));
}

bool ControllerVisibility::runs(const Rule& rule) const {
  const auto index = index_of(policy_, rule);
  return !index || runs_[*index];
}

bool ControllerVisibility::knows(const Fact& fact, const UncertainFields& doubts) const {
  if (fact.kind == Fact::Kind::row) {
    return known_rows_[static_cast<std::size_t>(fact.row - all_facts().data())] &&
           !has_name(doubts.facts, fact.name);
  }
  if (fact.kind == Fact::Kind::given && has_name(doubts.typed, fact.key)) return false;
  return !has_name(doubts.options, fact.key) && !why_never_told(fact, rewritten_);
}

}  // namespace spolicy
