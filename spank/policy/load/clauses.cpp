// Loads matchers, and the tables of them that rules are made of.
#include <fmt/core.h>

#include <algorithm>

#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/fact_table.hpp"
#include "spank/policy/load/keys.hpp"
#include "spank/policy/load/loader.hpp"
#include "spank/policy/model/regex.hpp"

namespace spolicy {
namespace {

// Whether the node is "{fact}" and nothing else.
bool is_fact_reference(const toml::node& node) {
  if (!node.is_string()) return false;
  const std::string& text = node.as_string()->get();
  return text.size() > 2 && text.front() == '{' && text.back() == '}' &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-",
                                1) == text.size() - 1;
}

std::optional<Fact> load_reference(Loader& loader, const Fact& fact, const toml::node& node) {
  const auto text = load_template(loader, node, fact.name);
  if (!text) return std::nullopt;
  const auto& other = std::get<Fact>(text->pieces.front());
  const auto element_type = [](Type type) { return type == Type::list ? Type::text : type; };
  if (element_type(other.type) == element_type(fact.type)) return other;
  loader.error(node.source(), fmt::format("{} cannot be compared with {}", fact.name, other.name));
  return std::nullopt;
}

std::optional<Bound> load_bound(Loader& loader, const Fact& fact, const toml::node* node) {
  if (node == nullptr) return std::nullopt;
  if (fact.type == Type::flag || fact.type == Type::text || fact.type == Type::list) {
    const auto number = find_fact(loader.policy, bare_name(fact.key));
    const bool has_number = number && number->type == Type::count;
    loader.error(node->source(), fmt::format("{} is not a number, so it has no bounds", fact.name),
                 has_number ? fmt::format("Use the fact {}.", number->name) : "");
    return std::nullopt;
  }
  if (is_fact_reference(*node)) return load_reference(loader, fact, *node);
  auto value = load_value(loader, fact, *node);
  // To Slurm 0 is "everything". As a bound it can only mean zero.
  if (node->value_exact<Count>() == 0 || node->value_exact<std::string>() == "0") {
    if (fact.type == Type::time) value = Minutes::of(0);
    if (fact.type == Type::size) value = Mebibytes::of(0);
  }
  return value;
}

bool bounds_cross(const Matcher& matcher) {
  if (!matcher.min || !matcher.max) return false;
  const auto* least = std::get_if<Value>(&*matcher.min);
  const auto* most = std::get_if<Value>(&*matcher.max);
  if (least == nullptr || most == nullptr) return false;
  return matcher.min_excluded || matcher.max_excluded ? *least >= *most : *least > *most;
}

void load_bounds(Loader& loader, const Fact& fact, const toml::table& table, Matcher& matcher) {
  matcher.min_excluded = table.contains("above");
  matcher.max_excluded = table.contains("below");
  matcher.min = load_bound(loader, fact, table.get(matcher.min_excluded ? "above" : "min"));
  matcher.max = load_bound(loader, fact, table.get(matcher.max_excluded ? "below" : "max"));
  if ((matcher.min_excluded && table.contains("min")) ||
      (matcher.max_excluded && table.contains("max"))) {
    loader.error(table.source(), "this gives one bound twice",
                 "Use min or above, and max or below.");
  } else if (bounds_cross(matcher)) {
    loader.error(table.source(), "no value is within these bounds");
  }
}

void load_patterns(Loader& loader, const Fact& fact, const toml::table& table, Matcher& matcher) {
  for (const std::string_view key : {"glob", "regex"}) {
    const toml::node* node = table.get(key);
    if (node == nullptr) continue;
    const auto patterns = one_or_many(*node);
    if (patterns.empty()) loader.error(node->source(), "an empty list matches nothing");
    for (const toml::node* pattern : patterns) {
      auto text = loader.text(*pattern, key);
      if (text && key == "glob") matcher.globs.push_back(*text);
      if (text && key == "regex") {
        matcher.regexes.push_back(std::make_shared<Regex>(
            Regex{*text, fact.ignores_case(), loader.at(pattern->source())}));
      }
    }
  }
  if (const toml::node* node = table.get("file"))
    matcher.file = loader.referenced_file(*node, "file", FileUse::list);
}

Matcher load_matcher_table(Loader& loader, const Fact& fact, const toml::table& table) {
  Matcher matcher;
  loader.check_keys(table, keys::matcher);
  if (table.empty()) loader.error(table.source(), "an empty table matches nothing");
  load_bounds(loader, fact, table, matcher);
  load_patterns(loader, fact, table, matcher);
  if (matcher.has_choices() && fact.type != Type::text && fact.type != Type::list &&
      fact.type != Type::count) {
    loader.error(table.source(), fmt::format("{} is not text, so no pattern fits it", fact.name),
                 "Use a value, or min and max.");
  }
  return matcher;
}

bool is_matcher_table(const toml::table& table) {
  return std::all_of(table.begin(), table.end(), [](const auto& member) {
    return std::find(keys::matcher.begin(), keys::matcher.end(), member.first.str()) !=
           keys::matcher.end();
  });
}

// "gres = { glob = ... }" matches the option's text, and "gres.fpga = 1" names another fact.
bool holds_further_names(const Policy& policy, const std::string& name, const toml::node& node) {
  if (!node.is_table()) return false;
  if (is_fact_group(policy, name)) return true;
  return !is_matcher_table(*node.as_table()) &&
         std::any_of(all_facts().begin(), all_facts().end(), [&name](const FactRow& row) {
           return row.name.size() == name.size() + 1 && row.is_family() &&
                  row.name.starts_with(name);
         });
}

}  // namespace

void for_each_fact(Loader& loader, const Member& member,
                   const std::function<void(const Fact&, const Member&)>& found) {
  std::vector<std::pair<std::string, Member>> pending{{std::string(member.key.str()), member}};
  for (std::size_t next = 0; next < pending.size(); ++next) {
    const auto [name, current] = pending[next];
    if (holds_further_names(loader.policy, name, current.node)) {
      for (const Member& inner : members_of(*current.node.as_table())) {
        pending.emplace_back(fmt::format("{}.{}", name, inner.key.str()), inner);
      }
    } else if (const Fact* fact = loader.fact(name, current.key.source())) {
      found(*fact, current);
    }
  }
}

Matcher load_matcher(Loader& loader, const Fact& fact, const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return {.present = flag->get()};
  if (const auto* table = node.as_table()) return load_matcher_table(loader, fact, *table);
  Matcher matcher;
  const auto choices = one_or_many(node);
  if (choices.empty()) loader.error(node.source(), "an empty list matches nothing");
  if (fact.type == Type::flag) {
    loader.error(node.source(), fmt::format("{} takes true or false", fact.name));
    return matcher;
  }
  for (const toml::node* choice : choices) {
    if (is_fact_reference(*choice)) {
      if (auto other = load_reference(loader, fact, *choice)) matcher.facts.push_back(*other);
    } else if (auto value = load_value(loader, fact, *choice)) {
      matcher.values.push_back(*std::move(value));
    }
  }
  return matcher;
}

Clause load_clause(Loader& loader, const toml::table& table, LuaEntry lua) {
  Clause clause;
  if (table.empty()) loader.error(table.source(), "this table is empty");
  for (const Member& member : members_of(table)) {
    if (member.key.str() != "lua") {
      for_each_fact(loader, member, [&](const Fact& fact, const Member& entry) {
        clause.entries.push_back(
            {fact, load_matcher(loader, fact, entry.node), loader.at(entry.key.source())});
      });
    } else if (lua == LuaEntry::allowed) {
      clause.lua = load_lua(loader, member.node);
    } else {
      loader.error(member.key.source(), "lua is an entry of when, unless, require or forbid");
    }
  }
  return clause;
}

}  // namespace spolicy
