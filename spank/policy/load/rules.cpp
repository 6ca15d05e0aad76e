// Loads one [[rule]].
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/policy/load/keys.hpp"
#include "spank/policy/load/loader.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

void load_name(Loader& loader, const toml::table& table, Rule& rule) {
  constexpr std::size_t longest_name = 100;
  const toml::node* node = table.get("name");
  if (node == nullptr) {
    loader.error(table.source(), "this rule has no name", "Add name = \"...\".");
    return;
  }
  rule.name = loader.text(*node, "name").value_or("");
  rule.where = loader.at(node->source());
  const bool usable = !trim(rule.name).empty() && rule.name.size() <= longest_name &&
                      printable(rule.name) == rule.name;
  if (node->is_string() && !usable) {
    loader.error(node->source(), fmt::format("a name is one line of 1 to {} bytes", longest_name));
    rule.name.clear();
  }
  loader.rule = rule.name;
}

std::vector<Clause> load_alternatives(Loader& loader, const toml::table& rule,
                                      std::string_view key) {
  std::vector<Clause> clauses;
  const toml::node* node = rule.get(key);
  if (node == nullptr) return clauses;
  const auto alternatives = one_or_many(*node);
  if (alternatives.empty()) loader.error(node->source(), "this list is empty");
  for (const toml::node* alternative : alternatives) {
    if (const auto* table = loader.table(*alternative, key)) {
      clauses.push_back(load_clause(loader, *table, LuaEntry::allowed));
    }
  }
  return clauses;
}

void load_lints(Loader& loader, const toml::node& node, Rule& rule) {
  if (const auto* flag = node.as_boolean()) {
    for (const Lint& lint : all_lints()) {
      if (flag->get()) rule.lints.push_back(&lint);
    }
    return;
  }
  rule.names_lints = true;
  List known;
  for (const Lint& lint : all_lints()) known.emplace_back(lint.name);
  for (const auto& name : loader.texts(node, "lint").value_or(List{})) {
    const auto found = std::find(known.begin(), known.end(), name);
    if (found == known.end()) {
      loader.unknown(node.source(), "lint", name, known);
    } else {
      rule.lints.push_back(&all_lints()[static_cast<std::size_t>(found - known.begin())]);
    }
  }
}

void load_exempt(Loader& loader, const toml::node& node, Rule& rule) {
  if (node.value_exact<bool>() == true) return;
  auto names = node.is_boolean() ? List{} : loader.texts(node, "exempt");
  if (names && names->empty()) {
    loader.error(node.source(), "this exemption lifts no rule", "Write true, or a list of rules.");
    // A broken exemption turns the checks that it covers into warnings, and this one covers none.
    rule.kind = Rule::Kind::check;
  }
  rule.exempts = std::move(names).value_or(List{});
  loader.exempt_places[rule.name] = loader.at(node.source());
}

void load_level(Loader& loader, const toml::node& node, Rule& rule) {
  const auto level = loader.one_of<Level>(node, "level",
                                          {{"reject", Level::reject},
                                           {"warn", Level::warn},
                                           {"note", Level::note},
                                           {"audit", Level::audit}});
  if (level) rule.level = rule.lint_level = *level;
  if (rule.kind == Rule::Kind::exemption) loader.error(node.source(), "an exemption has no level");
}

void load_must_hold(Loader& loader, const toml::node& node, Rule& rule) {
  const auto flag = node.value_exact<bool>();
  if (!flag) loader.error(node.source(), "must_hold takes true or false");
  const bool acts = rule.kind == Rule::Kind::rewrite
                        ? rule.level != Level::audit
                        : rule.kind == Rule::Kind::check && rule.level == Level::reject;
  rule.must_hold = flag.value_or(false) && acts;
  if (flag == true && !acts) {
    loader.error(node.source(),
                 "must_hold is for a check that refuses jobs, or a rewrite that changes them",
                 rule.kind == Rule::Kind::exemption ? "Remove it." : "Remove it, or the level.");
  }
}

void load_kind(Loader& loader, const toml::table& table, Rule& rule) {
  const auto has_any = [&table](std::initializer_list<std::string_view> keys) {
    return std::ranges::any_of(keys, [&table](auto key) { return table.contains(key); });
  };
  const bool checks = has_any({"require", "limit", "forbid", "lint"});
  const bool rewrites = has_any({"unset", "set", "default", "cap", "add"});
  const bool exempts = table.contains("exempt");
  if (rewrites) rule.kind = Rule::Kind::rewrite;
  if (exempts) rule.kind = Rule::Kind::exemption;
  if ((checks && rewrites) || (exempts && (checks || rewrites))) {
    loader.error(table.source(),
                 "a rule is a check, a rewrite or an exemption, and this one mixes them",
                 "Split it into two rules with the same when.");
  }
}

// A rule that misspells "exempt" counts as a broken exemption, so that its users are not refused.
bool misspells_exempt(const toml::table& table) {
  const List known(keys::rule.begin(), keys::rule.end());
  return std::any_of(table.begin(), table.end(), [&known](const auto& member) {
    return member.first.str() != "exempt" && nearest(member.first.str(), known) == "exempt";
  });
}

void load_body(Loader& loader, const toml::table& table, Rule& rule) {
  rule.when = load_alternatives(loader, table, "when");
  rule.unless = load_alternatives(loader, table, "unless");
  rule.require = load_alternatives(loader, table, "require");
  if (const auto* limit = loader.table_at(table, "limit"))
    rule.limit = load_clause(loader, *limit, LuaEntry::refused);
  if (const auto* forbid = loader.table_at(table, "forbid"))
    rule.forbid = load_clause(loader, *forbid, LuaEntry::allowed);
  load_edits(loader, table, rule);
  if (const auto* node = table.get("lint")) load_lints(loader, *node, rule);
  if (const auto* node = table.get("level")) load_level(loader, *node, rule);
  if (const auto* node = table.get("must_hold")) load_must_hold(loader, *node, rule);
  if (const auto* node = table.get("exempt")) load_exempt(loader, *node, rule);
  if (const auto* node = table.get("message"))
    rule.message = load_template(loader, *node, "message");
  if (const auto* node = table.get("hint")) rule.hint = load_template(loader, *node, "hint");
  if (const auto* node = table.get("help")) rule.help = loader.text(*node, "help");
}

bool does_nothing(const toml::table& table, const Rule& rule) {
  return rule.kind == Rule::Kind::check && !has_requirements(rule) && rule.lints.empty() &&
         (!rule.message || table.contains("lint"));
}

}  // namespace

std::optional<std::string> load_rule(Loader& loader, const toml::table& table) {
  const std::size_t errors_before = loader.policy.errors.size();
  const auto is_valid = [&] { return loader.policy.errors.size() == errors_before; };
  Rule rule{.where = loader.at(table.source())};
  load_name(loader, table, rule);
  loader.check_keys(table, keys::rule);
  load_kind(loader, table, rule);
  load_body(loader, table, rule);
  if (is_valid() && does_nothing(table, rule)) {
    loader.error(table.source(), "this rule does nothing",
                 "Add require, limit, forbid, a rewrite, exempt or a message.");
  }
  if (!is_valid() && misspells_exempt(table)) rule.kind = Rule::Kind::exemption;
  rule.broken = !is_valid();
  if (rule.broken && rule.must_hold) {
    loader.policy.errors_in_rules_that_must_hold.push_back(loader.policy.errors[errors_before]);
  }
  if (is_valid() || rule.kind == Rule::Kind::exemption)
    loader.policy.rules.push_back(std::move(rule));
  std::string name = std::exchange(loader.rule, {});
  return name.empty() ? std::nullopt : std::optional(std::move(name));
}

}  // namespace spolicy
