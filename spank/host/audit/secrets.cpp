#include "spank/host/audit/secrets.hpp"

#include <algorithm>
#include <exception>

#include "parser/values/text.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/fact_table.hpp"
#include "spank/policy/facts/option_facts.hpp"

namespace spolicy {
namespace {

bool is_secret_option(std::string_view option) {
  return traits_of_option(option).privacy == Privacy::secret;
}

// Lua can compute a fact's name, so any mention counts.
bool lua_mentions(std::string_view source, std::string name) {
  if (name.ends_with('.')) name.pop_back();
  if (source.find(name) != std::string_view::npos) return true;
  std::replace(name.begin(), name.end(), '-', '_');
  return source.find(name) != std::string_view::npos;
}

std::string_view site_lua_text(const FileContent& file) {
  try {
    return file.text();
  } catch (const std::exception&) {
    return {};  // None of it ran.
  }
}

}  // namespace

bool rests_on(const Fact& fact, const OptionNames& options) {
  if (options.empty()) return false;
  if (fact.kind != Fact::Kind::row) return options.contains(fact.key);
  return std::ranges::any_of(split(fact.details().options, ' '),
                             [&options](std::string_view name) { return options.contains(name); });
}

Secrets::Secrets(const Policy& policy, PolicyCache& cache, const Decision& decision)
    : policy_(policy), cache_(cache) {
  for (const std::size_t index : policy.rewrites) {
    if (index >= decision.outcomes.size() || decision.outcomes[index] < Outcome::passed) continue;
    for (const auto& edit : policy.rules[index].edits) {
      if (writes_secret(edit)) options_.insert(edit.option);
    }
  }
}

bool Secrets::is_secret(const Fact& fact) const {
  return fact.is_secret() || (fact.kind != Fact::Kind::given && rests_on(fact, options_));
}

bool Secrets::holds_secret(std::string_view option) const {
  return is_secret_option(option) || options_.contains(option);
}

bool Secrets::fills_secret(const Template& text) const { return has_secret(facts_read(text)); }

bool Secrets::has_secret(const std::vector<const Fact*>& facts) const {
  return std::ranges::any_of(facts, [this](const Fact* fact) {
    const SiteFact* own = fact->site();
    return is_secret(*fact) || (own != nullptr && own->lua && mentions_secret(*own->lua));
  });
}

bool Secrets::reads_secret(const LuaExpression& lua) const {
  return mentions_secret(lua) || has_secret(with_inputs(facts_read(lua)));
}

bool Secrets::mentions_secret(const LuaExpression& lua) const {
  const auto mentioned = [&](std::string_view name) {
    return lua_mentions(lua.source, std::string(name)) ||
           std::ranges::any_of(policy_.settings.lua, [&](const auto& file) {
             return lua_mentions(site_lua_text(cache_.content(*file)), std::string(name));
           });
  };
  const auto secret_option = [&](const Option& option) {
    return is_secret_option(option.name) && mentioned(option.name);
  };
  const auto secret_row = [&](const FactRow& row) {
    return is_secret(fact_of_row(row)) && mentioned(row.name);
  };
  return std::ranges::any_of(options_, mentioned) ||
         std::ranges::any_of(all_options(), secret_option) ||
         std::ranges::any_of(all_facts(), secret_row);
}

bool Secrets::writes_secret(const Edit& edit) const {
  const auto* lua = std::get_if<LuaExpression>(&edit.value);
  return lua != nullptr ? reads_secret(*lua) : has_secret(facts_read(edit));
}

bool Secrets::may_quote_secret(const Rule& rule) const {
  const auto edit_quotes = [this](const Edit& edit) {
    return writes_secret(edit) || holds_secret(edit.option);
  };
  // A lint quotes the script's lines and arguments.
  return !rule.lints.empty() || (rule.message && fills_secret(*rule.message)) ||
         (rule.hint && fills_secret(*rule.hint)) || std::ranges::any_of(rule.edits, edit_quotes) ||
         has_secret(facts_read(rule));
}

void Secrets::remove_from(Record& record) const {
  for (auto& component : record.components) {
    for (auto& option : component.given) {
      if (!is_secret_option(option.name)) continue;
      option.withheld = option.text.has_value();
      option.text.reset();
    }
    // A Decision lists no fact that is always secret.
    if (options_.empty()) continue;
    std::erase_if(component.facts, [this](const auto& entry) {
      const auto fact = find_fact(policy_, entry.first);
      return !fact || is_secret(*fact);
    });
  }
  for (auto& [rewrite, withheld] : record.rewrites) {
    if (!holds_secret(rewrite.option)) continue;
    withheld = rewrite.value.has_value();
    rewrite.value.reset();
  }
  for (auto& finding : record.findings) {
    const Rule* rule = find_rule(policy_, finding.rule);
    if (rule != nullptr && !may_quote_secret(*rule)) continue;
    const SiteOption* option = rule == nullptr ? find_site_option(policy_, finding.rule) : nullptr;
    if (option != nullptr && option->match && option->match->facts.empty()) continue;
    finding.message.clear();
    finding.hint.clear();
  }
}

Diagnostic Secrets::without_secrets(Diagnostic fault) const {
  const Rule* rule = find_rule(policy_, fault.rule);
  if (rule == nullptr || rule->broken) return fault;
  const auto lua_reads_secret = [this](const Clause* clause) {
    return clause->lua && reads_secret(*clause->lua);
  };
  if (may_quote_secret(*rule) || std::ranges::any_of(clauses_of(*rule), lua_reads_secret)) {
    fault.message = "the rule failed; the cause is withheld, as it may quote the user's secrets";
    fault.hint.clear();
  }
  return fault;
}

}  // namespace spolicy
