// What the parts of the loader share: the policy so far, the current file, and error reporting.
#pragma once

#include <toml++/toml.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spank/policy/load/load.hpp"

namespace spolicy {

struct Member {
  const toml::key& key;
  const toml::node& node;
};

struct Loader {
  Policy& policy;
  Release release;
  const FileReader& read;
  WithTests with_tests;
  std::shared_ptr<const PolicyFile> file;
  std::string rule;                                // The name of the current rule.
  std::map<std::string, Location> exempt_places;   // By the exemption's name.
  std::map<std::string, Fact, std::less<>> facts;  // The facts that rules read so far.

  [[nodiscard]] Location at(const toml::source_region& region) const;
  void error(const toml::source_region& region, std::string message, std::string hint = {});
  void warn(const toml::source_region& region, std::string message, std::string hint = {});
  // Reports that `word` is no `what`, and names the nearest of `known`.
  void unknown(const toml::source_region& region, std::string_view what, std::string_view word,
               std::span<const std::string> known);
  void check_keys(const toml::table& table, std::span<const std::string_view> known);

  // The fact of that name, numbered for use in a rule. Reports an error if there is none.
  const Fact* fact(std::string_view name, const toml::source_region& region);

  // If the node has another type, these report an error about `name` and give nothing.
  std::optional<std::string> text(const toml::node& node, std::string_view name);
  // A string, or an array of strings.
  std::optional<List> texts(const toml::node& node, std::string_view name);
  const toml::table* table(const toml::node& node, std::string_view name);
  // The table under `key`. Null, and no error, if there is no such key.
  const toml::table* table_at(const toml::table& parent, std::string_view key);
  // The value that `words` pairs with the node's text.
  template <class Meaning>
  std::optional<Meaning> one_of(const toml::node& node, std::string_view name,
                                std::initializer_list<std::pair<std::string_view, Meaning>> words) {
    const auto written = text(node, name);
    if (!written) return std::nullopt;
    List known;
    for (const auto& [word, meaning] : words) {
      if (word == *written) return meaning;
      known.emplace_back(word);
    }
    unknown(node.source(), name, *written, known);
    return std::nullopt;
  }
  // These two are relative to the current policy file.
  std::optional<std::string> path(const toml::node& node, std::string_view name);
  std::shared_ptr<const ReferencedFile> referenced_file(const toml::node& node,
                                                        std::string_view name, FileUse use);
};

// In the order written; toml++ keeps them by name.
std::vector<Member> members_of(const toml::table& table);
// The node itself, or its elements if it is an array.
std::vector<const toml::node*> one_or_many(const toml::node& node);

void load_settings(Loader& loader, const toml::table& table);
// A rule, a table or a fact may name one that stands later or in another file. So every name is
// declared first, then each is defined, and then the rows of the facts are completed.
using Definitions = std::vector<std::function<void()>>;
void declare_site_facts(Loader& loader, const toml::table& top, Definitions& definitions);
void complete_site_facts(Loader& loader);
// Gives whether the table has no error.
bool define_table(Loader& loader, const toml::table& written, Table& table);
void load_site_option(Loader& loader, const Member& member);
// Gives the rule's name even if it is broken, since exemptions and tests may name it.
std::optional<std::string> load_rule(Loader& loader, const toml::table& table);
void load_edits(Loader& loader, const toml::table& table, Rule& rule);
void load_test(Loader& loader, const toml::table& table);

enum class LuaEntry : std::uint8_t { allowed, refused };
Clause load_clause(Loader& loader, const toml::table& table, LuaEntry lua);
// Calls `found` for each fact that the table's keys name, following dotted keys.
void for_each_fact(Loader& loader, const Member& member,
                   const std::function<void(const Fact&, const Member&)>& found);
Matcher load_matcher(Loader& loader, const Fact& fact, const toml::node& node);
// In the fact's type; for a list, one element.
std::optional<Value> load_value(Loader& loader, const Fact& fact, const toml::node& node);
std::optional<Template> load_template(Loader& loader, const toml::node& node,
                                      std::string_view name);
std::optional<LuaExpression> load_lua(Loader& loader, const toml::node& node);

}  // namespace spolicy
