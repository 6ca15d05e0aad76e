// `spolicy rules`: the policy as a page of the site's user guide.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "parser/values/cursor.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/subcommands.hpp"
#include "spank/cli/rules/limits_table.hpp"
#include "spank/cli/rules/page.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/messages/phrases.hpp"
#include "spank/policy/messages/private_parts.hpp"
#include "spank/policy/messages/rule_sentences.hpp"
#include "spank/policy/tables/keys.hpp"

namespace spolicy {
namespace {

std::string_view section_for(const Rule& rule) {
  if (rule.kind == Rule::Kind::exemption) return "Exemptions";
  if (rule.kind == Rule::Kind::rewrite) return "Defaults and changes";
  if (gives_only_warnings(rule)) return "Warnings and notes";
  const auto has_bounds = [](const Entry& entry) { return entry.matcher.min || entry.matcher.max; };
  return rule.limit && rule.require.empty() && !rule.forbid &&
                 std::ranges::all_of(rule.limit->entries, has_bounds)
             ? "Limits"
             : "Requirements";
}

// The columns that the rules read, and that the table of limits does not show.
std::optional<PageSection> table_section(const Policy& policy, PolicyCache& cache,
                                         const Table& table, const LimitsTable& limits) {
  std::vector<const SiteFact*> columns;
  for (const auto& [name, fact] : policy.site_facts) {
    const bool is_read = std::ranges::count(policy.facts, name, &Fact::name) > 0;
    if (fact->table == &table && is_read && !limits.columns.contains(fact.get()))
      columns.push_back(fact.get());
  }
  if (columns.empty()) return std::nullopt;
  List key_names;
  PageSection section{.table = {{}}};
  for (const Fact& key : table.keys) {
    key_names.push_back(key.name);
    section.table.front().push_back(heading_of_fact(key));
  }
  section.heading = "The site's values by " + each_of(key_names);
  for (const SiteFact* column : columns)
    section.table.front().push_back(table.columns[column->column].name);
  std::multimap<std::size_t, Row> rows;
  for (const auto& [keys, row] : cache.all_rows(table).rows) {
    Row shown;
    for (Cursor rest{keys}; !rest.done();) {
      const std::string_view key = rest.take_field({&key_end, 1});
      shown.emplace_back(key == any_other_key ? "any other" : key);
    }
    for (const SiteFact* column : columns) {
      const auto& cell = row.cells[column->column];
      shown.push_back(cell ? to_text(*cell) : "-");
    }
    rows.emplace(row.position, std::move(shown));
  }
  for (auto& [position, row] : rows) section.table.push_back(std::move(row));
  return section;
}

PageSection lists_section(const Policy& policy, PolicyCache& cache) {
  PageSection section{"Lists"};
  for (const auto& file : policy.referenced_files) {
    if (file->use() != FileUse::list) continue;
    const auto lines = cache.list(*file).lines();
    section.items.push_back(
        {fmt::format("{}: {}", file->path(), join(List(lines.begin(), lines.end()), ", "))});
  }
  return section;
}

std::string introduction_for(const Policy& policy) {
  if (policy.settings.mode == Mode::off) return "These rules are turned off.";
  if (policy.rules.empty()) return "This site has no rules for jobs.";
  return std::string(policy.settings.mode == Mode::audit ? "Nothing here is enforced yet. " : "") +
         "The rules apply to sbatch, salloc and srun. Add --site-check to a command to try it "
         "without submitting a job.";
}

Page rules_page(const Policy& policy, PolicyCache& cache, NamedSnapshot* snapshot,
                bool shows_private) {
  const LimitsTable limits = limits_table(policy, cache, snapshot);
  Page page{"Rules for jobs",
            introduction_for(policy),
            {{"Limits", limits.rows},
             {"Defaults and changes"},
             {"Requirements"},
             {"Warnings and notes"},
             {"Site options"},
             {"Exemptions"}},
            policy.settings.help_url.value_or("")};
  const auto items_of = [&page](std::string_view heading) -> auto& {
    return std::ranges::find(page.sections, heading, &PageSection::heading)->items;
  };
  for (const Rule& rule : policy.rules) {
    if (limits.rules.contains(&rule) || (rule.kind == Rule::Kind::exemption && !shows_private))
      continue;
    items_of(section_for(rule))
        .push_back({rule_in_words(shows_private ? rule : without_private_parts(rule), nullptr),
                    rule.name});
  }
  for (SiteOption option : policy.options) {
    if (option.match && !shows_private) withhold_file(*option.match);
    items_of("Site options").push_back({option_in_words(option)});
  }
  for (const auto& table : policy.tables) {
    if (!shows_private && !is_for_everyone(*table)) continue;
    if (auto section = table_section(policy, cache, *table, limits))
      page.sections.push_back(*std::move(section));
  }
  if (shows_private) page.sections.push_back(lists_section(policy, cache));
  std::erase_if(page.sections, [](const PageSection& each) {
    return each.table.size() < 2 && each.items.empty();
  });
  return page;
}

}  // namespace

ExitStatus run_rules(const Arguments& arguments) {
  const auto format = arguments.choice("format", {"text", "markdown", "html"});
  const auto& operands = arguments.operands;
  PolicyCache cache;
  Policy policy = valid_policy(
      policy_path(operands.empty() ? std::nullopt : std::optional(operands.front())), cache);
  const auto snapshot = use_named_snapshot(arguments, policy);
  const Page page = rules_page(policy, cache, snapshot.get(), arguments.has("private"));
  write_output(arguments.has("json")  ? page_as_json(page)
               : format == "html"     ? page_as_html(page)
               : format == "markdown" ? page_as_markdown(page)
                                      : page_as_text(page));
  return ExitStatus::success;
}

}  // namespace spolicy
