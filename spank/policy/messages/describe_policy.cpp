// --site-rules.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "parser/values/text.hpp"
#include "spank/policy/messages/messages.hpp"
#include "spank/policy/messages/phrases.hpp"
#include "spank/policy/messages/rule_sentences.hpp"
#include "spank/policy/messages/wrap.hpp"
#include "spank/policy/model/printable.hpp"
#include "spank/policy/tables/keys.hpp"

namespace spolicy {
namespace {

std::string list_item(std::string_view text, std::size_t width) {
  return "  - " + wrapped(printable(text), 4, 4, width) + "\n";
}

// The entry of `when` that keeps the rule to a few partitions, if there is one.
const Entry* partition_entry(const Rule& rule) {
  if (rule.when.size() != 1 || rule.kind == Rule::Kind::exemption) return nullptr;
  for (const Entry& entry : rule.when.front().entries) {
    const Matcher& matcher = entry.matcher;
    const bool lists_names = !matcher.values.empty() && matcher.facts.empty();
    if (entry.fact.details().names == NameKind::partition && lists_names) return &entry;
  }
  return nullptr;
}

std::string heading_for(const Rule& rule, const Entry* partitions) {
  if (rule.kind == Rule::Kind::exemption) return "Your exemptions:";
  if (partitions == nullptr) return {};
  List names;
  for (const Value& name : partitions->matcher.values) names.push_back(to_text(name));
  std::ranges::sort(names);
  return fmt::format("In the partition {}:", either_of(names));
}

// The rules for all jobs come first, and the exemptions last.
std::string describe_rules(const Policy& policy, const RuleReader& reader, std::size_t width) {
  std::vector<std::pair<std::string, std::string>> groups{{}};
  for (const bool exemptions : {false, true}) {
    for (const Rule& whole : policy.rules) {
      if (whole.broken || (whole.kind == Rule::Kind::exemption) != exemptions) continue;
      const auto shown =
          exemptions ? readers_part_of(whole, reader) : without_private_parts(whole, reader);
      if (!shown) continue;
      const Rule& rule = *shown;
      const Entry* partitions = partition_entry(rule);
      const std::string heading = heading_for(rule, partitions);
      auto group = std::ranges::find(
          groups, heading, [](const auto& each) -> auto& { return each.first; });
      if (group == groups.end()) group = groups.insert(group, {heading, {}});
      group->second +=
          list_item(fmt::format("{} [{}]", rule_in_words(rule, partitions), rule.name), width);
    }
  }
  if (groups.size() > 1) groups.front().first = "For all jobs:";
  std::string text;
  for (const auto& [heading, items] : groups) {
    if (items.empty()) continue;
    text += "\n" + (heading.empty() ? "" : wrapped(printable(heading), 0, 0, width) + "\n") + items;
  }
  return text;
}

// Other tables may be long, or be about other users.
std::string describe_table(const Policy& policy, const Table& table, std::size_t width) {
  if (table.file || !is_for_everyone(table)) return {};
  std::map<std::size_t, std::string> items;
  for (const auto& [keys, row] : table.contents.rows) {
    List names;
    for (const std::string_view key : split(keys, key_end))
      names.emplace_back(key == any_other_key ? "any other" : key);
    List cells;
    for (std::size_t at = 0; at < table.columns.size(); ++at) {
      const std::string& column = table.columns[at].name;
      const bool is_read =
          std::ranges::count(policy.facts, table.name + "." + column, &Fact::name) > 0;
      const auto& cell = row.cells[at];
      if (is_read && cell) cells.push_back(fmt::format("{} {}", column, shown_value(*cell)));
    }
    if (!cells.empty())
      items[row.position] = list_item(join(names, ", ") + ": " + join(cells, ", "), width);
  }
  List key_names;
  for (const Fact& key : table.keys) key_names.push_back(key.name);
  std::string text =
      items.empty() ? "" : fmt::format("\nThe site's values by {}:\n", each_of(key_names));
  for (const auto& [position, item] : items) text += item;
  return text;
}

std::string_view headline_of(const Policy& policy) {
  if (policy.settings.mode == Mode::off) return "This site's rules are turned off.";
  if (policy.rules.empty()) return "This site has no rules for jobs.";
  if (policy.settings.mode == Mode::audit)
    return "This site's rules are recorded, not yet enforced.";
  return "This site's rules for jobs:";
}

}  // namespace

std::string describe_policy(const Policy& policy, std::size_t width, const RuleReader& reader) {
  std::string text = fmt::format("{}\n", headline_of(policy));
  if (policy.settings.mode != Mode::off) {
    text += describe_rules(policy, reader, width);
    for (const auto& table : policy.tables) text += describe_table(policy, *table, width);
  }
  if (!policy.options.empty()) text += "\nThis site's own options:\n";
  for (SiteOption option : policy.options) {
    if (option.match) withhold_file(*option.match);
    text += list_item(option_in_words(option), width);
  }
  // An error's own words may name a user or an exemption.
  for (const Diagnostic& error : policy.errors) {
    const Diagnostic place{error.where, "the policy has an error here"};
    text += "\n" + wrapped("Not in force: " + printable(to_text(place)), 0, 4, width) + "\n";
  }
  if (const auto& url = policy.settings.help_url)
    text += fmt::format("\nSee {}\n", printable(*url));
  return text;
}

}  // namespace spolicy
