// Resolves the names of facts.
#include <fmt/core.h>

#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/policy/facts/job.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

std::optional<Fact> row_fact(std::string_view name) {
  for (const FactRow& row : all_facts()) {
    const bool found = row.name.back() == '.'
                           ? name.size() > row.name.size() && name.starts_with(row.name)
                           : name == row.name;
    if (found) {
      return Fact{std::string(name), Fact::Kind::row, row.type,
                  std::string(name.substr(row.name.size())), &row};
    }
  }
  return std::nullopt;
}

std::vector<std::string> added_options(const Policy& policy) {
  std::vector<std::string> names = policy.settings.foreign_options;
  for (const auto& option : policy.options) names.push_back("site-" + option.name);
  return names;
}

std::optional<Fact> option_fact(const Policy& policy, std::string_view option, Fact::Kind kind) {
  const auto fact = [kind](std::string_view name, Type type) {
    return Fact{kind == Fact::Kind::given ? "--" + std::string(name) : bare_name(name), kind, type,
                std::string(name)};
  };
  if (const Option* known = find_option(option)) return fact(known->name, type_of(*known));
  for (const auto& name : added_options(policy)) {
    if (kind == Fact::Kind::given ? name != option : bare_name(name) != bare_name(option)) continue;
    const SiteOption* declared = find_site_option(policy, name);
    return fact(name, declared != nullptr && !declared->value_name ? Type::flag : Type::text);
  }
  return std::nullopt;
}

}  // namespace

std::string bare_name(std::string_view option) {
  std::string name(option);
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

std::optional<Fact> find_fact(const Policy& policy, std::string_view name) {
  if (name.starts_with("--")) return option_fact(policy, name.substr(2), Fact::Kind::given);
  if (auto fact = row_fact(name)) return fact;
  if (name.find('-') != std::string_view::npos) return std::nullopt;
  std::string option(name);
  std::replace(option.begin(), option.end(), '_', '-');
  return option_fact(policy, option, Fact::Kind::option);
}

std::vector<std::string> fact_names(const Policy& policy) {
  std::vector<std::string> names;
  for (const FactRow& row : all_facts()) {
    if (row.name.back() != '.') names.emplace_back(row.name);
  }
  auto options = added_options(policy);
  for (const Option& option : all_options()) options.emplace_back(option.name);
  for (const auto& option : options) {
    names.push_back("--" + option);
    if (!row_fact(bare_name(option))) names.push_back(bare_name(option));
  }
  return names;
}

Diagnostic unknown_fact(const Policy& policy, std::string_view name) {
  constexpr std::size_t longest_shown = 80;
  const bool dashed = name.starts_with('-');
  Diagnostic error{.message = fmt::format("unknown {} \"{}\"", dashed ? "option" : "fact",
                                          shortened(name, longest_shown))};
  if (policy.errors.size() >= most_suggestions) return error;
  for (const Option& option : all_options()) {
    if (name.size() == 2 && dashed && option.letter == name[1]) {
      error.hint = fmt::format("Write its long name, such as \"--{}\".", option.name);
      return error;
    }
  }
  if (const auto meant = nearest(name, fact_names(policy))) {
    error.hint = fmt::format("Did you mean \"{}\"?", *meant);
  } else if (dashed) {
    error.hint = "Another SPANK plugin's option must be in site.foreign_options.";
  }
  return error;
}

bool ignores_case(const Fact& fact) {
  const std::string_view name = fact.kind == Fact::Kind::row ? fact.name : fact.key;
  return name == "account" || name == "qos" || name == "mail-type" ||
         name.starts_with("partition_info.allow_");
}

std::vector<std::string_view> options_behind(const Fact& fact) {
  if (fact.kind != Fact::Kind::row) return {fact.key};
  std::vector<std::string_view> options;
  for (const auto option : split(fact.row->options, ' ')) {
    if (std::find(options.begin(), options.end(), option) == options.end()) {
      options.push_back(option);
    }
  }
  return options;
}

}  // namespace spolicy
