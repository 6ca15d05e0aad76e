#include "spank/policy/model/policy.hpp"

#include <algorithm>
#include <utility>

namespace spolicy {

std::optional<std::size_t> index_of(const Policy& policy, const Rule& rule) {
  const std::less<> before;
  const Rule* first = policy.rules.data();
  if (before(&rule, first) || !before(&rule, first + policy.rules.size())) return std::nullopt;
  return static_cast<std::size_t>(&rule - first);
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

std::vector<Rule> checks_of_site_options(const Policy& policy) {
  std::vector<Rule> checks;
  for (const SiteOption& option : policy.options) {
    auto fact = option.match ? find_fact(policy, "--site-" + option.name) : std::nullopt;
    if (!fact) continue;
    checks.push_back({.name = "site-" + option.name,
                      .where = option.where,
                      .limit = Clause{{{*std::move(fact), *option.match, option.where}}}});
  }
  return checks;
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

}  // namespace spolicy
