// Loads [fact.NAME], and declares the columns of each [table.NAME] as facts.
#include <fmt/core.h>

#include <algorithm>

#include "parser/values/cursor.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/load/keys.hpp"
#include "spank/policy/load/loader.hpp"
#include "spank/policy/messages/phrases.hpp"

namespace spolicy {
namespace {

constexpr std::size_t most_site_facts = 1000;

bool check_name_form(Loader& loader, const toml::key& key) {
  constexpr std::size_t longest_name = 64;
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  const std::string name = lower_case(key.str());
  if (loader.policy.site_facts.size() >= most_site_facts) {
    loader.error(key.source(),
                 fmt::format("a policy has at most {} columns and facts", most_site_facts));
    return false;
  }
  if (Cursor{name}.at_one_of(letters) && name.size() <= longest_name &&
      made_of(name, std::string(letters) + "0123456789_-")) {
    return true;
  }
  loader.error(key.source(), "a name is a letter, then up to 63 letters, digits, _ or -");
  return false;
}

bool check_new_name(Loader& loader, const toml::key& key) {
  const Policy& policy = loader.policy;
  const std::string_view name = key.str();
  if (!check_name_form(loader, key)) return false;
  const bool is_taken =
      policy.site_facts.contains(name) ||
      std::ranges::any_of(policy.tables, [name](auto& table) { return table->name == name; });
  if (!is_taken && !is_reserved_name(name)) return true;
  loader.error(key.source(),
               fmt::format("\"{}\" is {}", name,
                           is_taken ? "the name of another table or fact" : "a built-in name"),
               "Choose another.");
  return false;
}

std::optional<Type> load_type(Loader& loader, const toml::node& node) {
  return loader.one_of<Type>(node, "type",
                             {{"count", Type::count},
                              {"time", Type::time},
                              {"size", Type::size},
                              {"text", Type::text},
                              {"list", Type::list},
                              {"flag", Type::flag},
                              {"date", Type::date}});
}

SiteFact& declare_fact(Loader& loader, const std::string& name, Type type, const toml::key& key) {
  auto fact = std::make_shared<SiteFact>(name, type, loader.at(key.source()));
  return *loader.policy.site_facts.emplace(name, std::move(fact)).first->second;
}

std::string in_words(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

void declare_derived_fact(Loader& loader, const Member& member, const toml::table& written,
                          Definitions& definitions) {
  loader.check_keys(written, keys::fact);
  for (const std::string_view key : {"type", "lua"}) {
    if (!written.contains(key))
      loader.error(member.key.source(), fmt::format("this fact has no {}", key));
  }
  const toml::node* type_node = written.get("type");
  const auto type = type_node != nullptr ? load_type(loader, *type_node) : std::nullopt;
  if (!type) return;
  SiteFact& fact = declare_fact(loader, std::string(member.key.str()), *type, member.key);
  const toml::node* help = written.get("help");
  const auto meaning = help != nullptr ? loader.text(*help, "help") : std::nullopt;
  fact.meaning = meaning.value_or("the job's " + in_words(fact.name));
  const toml::node* source = written.get("lua");
  if (source == nullptr) return;
  definitions.emplace_back([&loader, &fact, source, file = loader.file] {
    loader.file = file;
    const std::size_t errors_before = loader.policy.errors.size();
    auto lua = load_lua(loader, *source);
    if (!lua || loader.policy.errors.size() > errors_before) return;
    lua->gives_list = fact.row.type == Type::list;
    fact.lua = std::move(lua);
  });
}

void declare_table(Loader& loader, const Member& member, const toml::table& written,
                   Definitions& definitions) {
  loader.check_keys(written, keys::table);
  Table& table = *loader.policy.tables.emplace_back(std::make_shared<Table>(
      Table{std::string(member.key.str()), loader.at(member.key.source())}));
  const toml::table* columns = loader.table_at(written, "columns");
  if (!written.contains("columns") || (columns != nullptr && columns->empty())) {
    loader.error(member.key.source(), "this table has no columns",
                 R"(Add columns = { NAME = "count" }.)");
  }
  if (columns == nullptr || columns->empty()) return;
  std::vector<SiteFact*> facts;
  for (const Member& column : members_of(*columns)) {
    const auto type = load_type(loader, column.node);
    if (!type || !check_name_form(loader, column.key)) continue;
    table.columns.push_back({std::string(column.key.str()), *type});
    facts.push_back(
        &declare_fact(loader, table.name + "." + table.columns.back().name, *type, column.key));
  }
  if (facts.size() < columns->size()) return;
  definitions.emplace_back([&loader, &table, &written, facts, file = loader.file] {
    loader.file = file;
    if (!define_table(loader, written, table)) return;
    List key_names;
    for (const Fact& key : table.keys)
      key_names.push_back(in_words(key.kind == Fact::Kind::row ? key.name : key.key));
    for (std::size_t at = 0; at < facts.size(); ++at) {
      facts[at]->table = &table;
      facts[at]->column = at;
      facts[at]->meaning = fmt::format("the site's {} for the {}", in_words(table.columns[at].name),
                                       each_of(key_names));
    }
  });
}

// It is secret if it may repeat a secret, and the options that affect its inputs affect it.
void complete_row(SiteFact& fact) {
  List options;
  for (const Fact* input : with_inputs(inputs_of(fact))) {
    if (input->site() != nullptr) continue;
    if (input->is_secret()) fact.row.privacy = Privacy::secret;
    for (const std::string_view option : options_behind(*input)) {
      if (std::ranges::find(options, option) == options.end()) options.emplace_back(option);
    }
  }
  fact.options = join(options, " ");
  fact.row.details.options = fact.options;
  if (!fact.meaning.empty()) fact.row.meaning = fact.meaning;
}

}  // namespace

void declare_site_facts(Loader& loader, const toml::table& top, Definitions& definitions) {
  for (const auto& [key, declare] :
       {std::pair("table", &declare_table), std::pair("fact", &declare_derived_fact)}) {
    const toml::table* all = loader.table_at(top, key);
    if (all == nullptr) continue;
    for (const Member& member : members_of(*all)) {
      const toml::table* written =
          loader.table(member.node, fmt::format("{}.{}", key, member.key.str()));
      if (written != nullptr && check_new_name(loader, member.key))
        declare(loader, member, *written, definitions);
    }
  }
}

void complete_site_facts(Loader& loader) {
  for (const auto& [name, fact] : loader.policy.site_facts) {
    const List cycle = cycle_through(*fact);
    if (cycle.empty()) continue;
    loader.policy.errors.push_back(
        {fact->where, "this fact depends on itself: " + join(cycle, " reads ")});
    fact->table = nullptr;
    fact->lua.reset();
  }
  for (const auto& [name, fact] : loader.policy.site_facts) complete_row(*fact);
}

}  // namespace spolicy
