#include "spank/policy/model/policy.hpp"

#include <algorithm>

namespace spolicy {

void index_rules(Policy& policy) {
  for (std::size_t index = 0; index < policy.rules.size(); ++index) {
    Rule& rule = policy.rules[index];
    rule.index = index;
    policy.sorted_by_name.push_back(index);
    switch (rule.kind) {
      case Rule::Kind::check:
        if (!rule.lints.empty()) policy.lints.push_back(index);
        if (rule.lints.empty() || has_requirements(rule))
          policy.checks.push_back({index, key_of(rule)});
        break;
      case Rule::Kind::rewrite:
        policy.rewrites.push_back(index);
        break;
      case Rule::Kind::exemption:
        policy.exemptions.push_back(index);
        break;
    }
  }
  std::ranges::stable_sort(policy.sorted_by_name, {}, [&policy](std::size_t index) {
    return std::string_view(policy.rules[index].name);
  });
}

const Rule* find_rule(const Policy& policy, std::string_view name) {
  const auto name_at = [&policy](std::size_t index) {
    return std::string_view(policy.rules[index].name);
  };
  const auto found = std::ranges::lower_bound(policy.sorted_by_name, name, {}, name_at);
  if (found == policy.sorted_by_name.end() || name_at(*found) != name) return nullptr;
  return &policy.rules[*found];
}

bool is_always_given(const Policy& policy, const std::string& option) {
  const auto sets_it = [&option](const Edit& edit) {
    return edit.option == option && edit.verb != Edit::Verb::unset && edit.verb != Edit::Verb::cap;
  };
  const auto requires_it = [&option](const Entry& entry) {
    return entry.fact.kind == Fact::Kind::given && entry.fact.key == option &&
           entry.matcher.present != false;
  };
  return std::any_of(policy.rules.begin(), policy.rules.end(), [&](const Rule& rule) {
    if (!rule.when.empty() || !rule.unless.empty()) return false;
    if (std::any_of(rule.edits.begin(), rule.edits.end(), sets_it)) return true;
    return rule.require.size() == 1 && std::any_of(rule.require.front().entries.begin(),
                                                   rule.require.front().entries.end(), requires_it);
  });
}

std::vector<const LuaExpression*> lua_expressions(const Policy& policy) {
  std::vector<const LuaExpression*> expressions;
  for (const auto& [name, fact] : policy.site_facts) {
    if (const auto& lua = fact->lua) expressions.push_back(&*lua);
  }
  for (const Rule& rule : policy.rules) {
    for (const Clause* clause : clauses_of(rule)) {
      if (clause->lua) expressions.push_back(&*clause->lua);
    }
    for (const Edit& edit : rule.edits) {
      if (const auto* lua = std::get_if<LuaExpression>(&edit.value)) expressions.push_back(lua);
    }
  }
  return expressions;
}

bool may_audit(const Policy& policy) {
  if (policy.settings.mode == Mode::off) return false;
  return policy.settings.audit || policy.settings.mode == Mode::audit ||
         std::ranges::find(policy.rules, Level::audit, &Rule::level) != policy.rules.end();
}

const SiteOption* find_site_option(const Policy& policy, std::string_view option) {
  constexpr std::string_view prefix = "site-";
  if (!option.starts_with(prefix)) return nullptr;
  for (const auto& declared : policy.options) {
    if (declared.name == option.substr(prefix.size())) return &declared;
  }
  return nullptr;
}

std::vector<ExtraOption> site_options(const Policy& policy) {
  std::vector<ExtraOption> options{{"site-rules"}, {"site-check"}};
  for (const auto& option : policy.options) {
    options.push_back({"site-" + option.name, option.value_name ? Arity::required : Arity::none});
  }
  return options;
}

std::optional<std::string> site_option_value(const SiteOption& option, const Component& component) {
  const GivenOption* given = component.find("site-" + option.name);
  if (given != nullptr && !option.value_name) return "1";
  if (given != nullptr && given->text && !given->text->empty()) return given->text;
  return option.default_value;
}

std::string site_variable(std::string_view name) {
  std::string variable = "SITE_" + bare_name(name);
  std::transform(variable.begin(), variable.end(), variable.begin(), [](char letter) {
    return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  });
  return variable;
}

std::string bare_name(std::string_view option) {
  std::string name(option);
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace spolicy
