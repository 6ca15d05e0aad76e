// Loads a policy's files, and checks the names by which they refer to each other.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "parser/values/text.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/load/keys.hpp"
#include "spank/policy/load/loader.hpp"
#include "spank/policy/lua/indirect_facts.hpp"

namespace spolicy {
namespace {

struct Document {
  std::shared_ptr<const PolicyFile> file;
  toml::table table;
};

using RuleNames = std::set<std::string, std::less<>>;

bool says_must_hold(std::string_view line) {
  line = trim(line.substr(0, line.find('#')));
  return line.starts_with("must_hold") && line.ends_with("true");
}

// If a file that cannot be parsed may hold an exemption, it counts as a broken exemption. The same
// goes for a rule that must hold.
void skip_file(Loader& loader) {
  loader.policy.complete = false;
  if (std::ranges::any_of(split(loader.file->text, '\n'), says_must_hold)) {
    Diagnostic error = loader.policy.errors.back();
    error.rule = "must_hold";
    loader.policy.errors_in_rules_that_must_hold.push_back(std::move(error));
  }
  if (loader.file->text.find("exempt") == std::string::npos) return;
  loader.policy.rules.push_back({.name = loader.file->path,
                                 .kind = Rule::Kind::exemption,
                                 .where = {loader.file},
                                 .broken = true});
}

// The length of the string or comment that starts `text`, or 1.
std::size_t quoted_length(std::string_view text) {
  if (text.front() == '#') return std::min(text.find('\n'), text.size());
  if (text.front() != '"' && text.front() != '\'') return 1;
  const bool triple = text.starts_with("'''") || text.starts_with(R"(""")");
  const std::string_view quote = text.substr(0, triple ? 3 : 1);
  std::size_t at = quote.size();
  while (at < text.size() && !text.substr(at).starts_with(quote)) {
    at += text[at] == '\\' && quote.front() == '"' ? 2U : 1U;
  }
  if (triple) return std::min(text.find_first_not_of(quote.front(), at), text.size());
  return std::min(at + 1, text.size());
}

// toml++ recurses once for each part of a dotted key, with no limit, and so could overflow the
// stack.
std::optional<toml::source_position> overlong_key(std::string_view text) {
  constexpr int most_dots = 16;
  int dots = 0;
  for (std::size_t at = 0; at < text.size(); at += quoted_length(text.substr(at))) {
    if (text[at] == '\n' || text[at] == '=' || text[at] == ',') dots = 0;
    if (text[at] == '.' && ++dots > most_dots) {
      const auto lines = std::count(text.begin(), text.begin() + at, '\n');
      return toml::source_position{static_cast<toml::source_index>(lines + 1), 1};
    }
  }
  return std::nullopt;
}

std::optional<toml::table> parse_document(Loader& loader) try {
  const std::string_view text = loader.file->text;
  if (const auto position = overlong_key(text)) {
    loader.error({*position, *position}, "a dotted key has too many parts");
    return std::nullopt;
  }
  toml::table table = toml::parse(text);
  const toml::node* version = table.get("version");
  if (version != nullptr && version->value_exact<Count>() != 1) {
    loader.error(version->source(), "this release reads only version = 1");
    return std::nullopt;
  }
  return table;
} catch (const toml::parse_error& error) {
  const bool has_null = loader.file->text.find('\0') != std::string::npos;
  loader.error(error.source(), fmt::format("not TOML: {}", error.description()),
               has_null ? "It looks like UTF-16. Save it as UTF-8." : "");
  return std::nullopt;
}

std::vector<const toml::table*> tables_under(Loader& loader, const toml::table& top,
                                             std::string_view key) {
  std::vector<const toml::table*> tables;
  const toml::node* node = top.get(key);
  if (node == nullptr) return tables;
  for (const toml::node* element : one_or_many(*node)) {
    if (node->is_array() && element->is_table()) {
      tables.push_back(element->as_table());
    } else {
      loader.error(element->source(), fmt::format("each {0} is a table under [[{0}]]", key),
                   "Use double brackets.");
    }
  }
  return tables;
}

// By its key, the file that first set a setting, and the value if that is true or false.
using SettingsSeen = std::map<std::string, std::pair<std::string, std::optional<bool>>>;

void load_declarations(Loader& loader, const toml::table& top, SettingsSeen& settings_seen) {
  loader.check_keys(top, keys::top);
  if (const auto* table = loader.table_at(top, "site")) {
    for (const auto& [key, node] : *table) {
      const auto flag = node.value_exact<bool>();
      const auto [first, is_new] =
          settings_seen.emplace(key.str(), std::pair(loader.file->path, flag));
      if (is_new || (flag && flag == first->second.second) || key.str() == "foreign_options" ||
          key.str() == "lua")
        continue;
      loader.error(key.source(),
                   fmt::format("site.{} is set in {} too", key.str(), first->second.first));
    }
    load_settings(loader, *table);
  }
  if (const auto* table = loader.table_at(top, "option")) {
    for (const Member& member : members_of(*table)) load_site_option(loader, member);
  }
}

void load_rules(Loader& loader, const toml::table& top, RuleNames& names) {
  auto& rules = loader.policy.rules;
  const auto tables = tables_under(loader, top, "rule");
  if (rules.empty()) rules.reserve(tables.size());
  for (const toml::table* table : tables) {
    const std::size_t count = rules.size();
    const auto name = load_rule(loader, *table);
    if (!name || names.insert(*name).second) continue;
    loader.error(table->get("name")->source(), fmt::format("another rule is named \"{}\"", *name));
    if (rules.size() == count) continue;
    rules.back().broken = true;
    if (rules.back().kind != Rule::Kind::exemption) rules.pop_back();
  }
}

// Whether every name in `used` is a rule's.
bool check_rule_names(Loader& loader, const List& used, const RuleNames& names,
                      const Location& where) {
  bool all_known = true;
  for (const auto& name : used) {
    if (names.contains(name)) continue;
    const bool suggest = loader.policy.errors.size() < most_suggestions;
    loader.unknown({}, "rule", name, suggest ? List(names.begin(), names.end()) : List{});
    loader.policy.errors.back().where = where;
    all_known = false;
  }
  return all_known;
}

void check_references(Loader& loader, RuleNames names) {
  for (const SiteOption& option : loader.policy.options) names.insert("site-" + option.name);
  for (Rule& rule : loader.policy.rules) {
    if (rule.exempts.empty()) continue;
    loader.rule = rule.name;
    List named = rule.exempts;
    std::erase(named, "*");
    if (check_rule_names(loader, named, names, loader.exempt_places[rule.name])) continue;
    // The misspelt name is most likely the nearest one.
    for (auto& name : rule.exempts) {
      if (name == "*" || names.contains(name) || loader.policy.errors.size() >= most_suggestions)
        continue;
      name = nearest(name, List(names.begin(), names.end())).value_or(name);
    }
    rule.broken = true;
  }
  loader.rule.clear();
  for (const TestCase& test : loader.policy.tests) {
    check_rule_names(loader, test.rejected_by, names, test.where);
    check_rule_names(loader, test.warned_by.value_or(List{}), names, test.where);
  }
}

void add_site_option_checks(Loader& loader) {
  for (const SiteOption& option : loader.policy.options) {
    const Fact* fact = option.match ? loader.fact("--site-" + option.name, {}) : nullptr;
    if (fact == nullptr) continue;
    loader.policy.site_option_checks.push_back(
        {.name = fact->key,
         .where = option.where,
         .limit = Clause{{{*fact, *option.match, option.where}}}});
  }
}

}  // namespace

Policy parse_policy(std::vector<PolicyFile> files, Release release, const FileReader& read,
                    WithTests with_tests, WithIndirectFacts with_indirect) {
  Policy policy;
  Loader loader{policy, release, read, with_tests};
  std::vector<Document> documents;
  SettingsSeen settings_seen;
  for (PolicyFile& file : files) {
    loader.file = std::make_shared<const PolicyFile>(std::move(file));
    if (auto table = parse_document(loader)) {
      documents.push_back({loader.file, *std::move(table)});
    } else {
      skip_file(loader);
    }
  }
  Definitions definitions;
  for (const Document& document : documents) {
    loader.file = document.file;
    declare_site_facts(loader, document.table, definitions);
  }
  for (const Document& document : documents) {
    loader.file = document.file;
    load_declarations(loader, document.table, settings_seen);
  }
  for (const auto& define : definitions) define();
  complete_site_facts(loader);
  RuleNames names;
  for (const Document& document : documents) {
    loader.file = document.file;
    load_rules(loader, document.table, names);
    if (with_tests == WithTests::no) continue;
    for (const auto* test : tables_under(loader, document.table, "test")) load_test(loader, *test);
  }
  check_references(loader, std::move(names));
  add_site_option_checks(loader);
  index_rules(policy);
  if (with_indirect == WithIndirectFacts::yes) add_indirect_facts(policy);
  std::stable_sort(policy.errors.begin(), policy.errors.end(),
                   [](const auto& one, const auto& other) {
                     return std::tie(one.where.file->path, one.where.line, one.where.column) <
                            std::tie(other.where.file->path, other.where.line, other.where.column);
                   });
  return policy;
}

}  // namespace spolicy
