// What is valid in a policy and probably not meant.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include <iterator>
#include "parser/conflicts/exclusive_options.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/facts/fact_table.hpp"
#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/load/load.hpp"
#include "spank/policy/model/printable.hpp"
#include "spank/policy/rewrite/edit.hpp"
#include "spank/policy/rewrite/open_caps.hpp"
#include "spank/policy/tables/keys.hpp"

namespace spolicy {
namespace {

void warn_about_exemption(const Rule& rule, std::vector<Diagnostic>& found) {
  if (rule.when.empty() && rule.unless.empty()) {
    found.push_back({rule.where, "this exemption holds for every job", "Add a when.", rule.name});
  }
  for (const Clause& clause : rule.when) {
    const auto& entries = clause.entries;
    const auto chosen = [](const Entry& entry) { return entry.fact.traits.user_controlled; };
    if (clause.lua || entries.empty() || !std::all_of(entries.begin(), entries.end(), chosen))
      continue;
    found.push_back({entries.front().where,
                     fmt::format("this exemption rests on {}, which the user controls",
                                 entries.front().fact.name),
                     "Add user or groups, unless anyone may take it.", rule.name});
  }
}

// Whether the rule applies only to jobs that give none of the ways to ask for the option.
bool applies_only_without(const Rule& rule, const std::string& option) {
  const auto is_excluded = [&rule](std::string_view name) {
    const auto tests = [name](const Entry& entry, bool present) {
      return entry.fact.kind != Fact::Kind::row && entry.fact.key == name &&
             entry.matcher.present == present;
    };
    const auto needs_absence = [&](const Clause& clause) {
      return std::ranges::any_of(clause.entries, [&](auto& entry) { return tests(entry, false); });
    };
    const auto holds_if_present = [&](const Clause& clause) {
      return !clause.lua && clause.entries.size() == 1 && tests(clause.entries.front(), true);
    };
    return (!rule.when.empty() && std::ranges::all_of(rule.when, needs_absence)) ||
           std::ranges::any_of(rule.unless, holds_if_present);
  };
  return is_excluded(option) && std::ranges::all_of(alternative_options(option), is_excluded);
}

// `set.--mem-per-cpu = "{mem_per_cpu}"` asks for what the job asked for, in another spelling.
bool restates_request(const Edit& edit) {
  const auto* text = std::get_if<Template>(&edit.value);
  if (text == nullptr || text->pieces.size() != 1) return false;
  const auto* fact = std::get_if<Fact>(&text->pieces.front());
  return fact != nullptr && fact->name == bare_name(edit.option);
}

// What the edit may do to an option that the user gave, as a verb.
std::optional<std::string_view> effect_on_request(const Rule& rule, const Edit& edit) {
  if (variable_named(edit.option)) return std::nullopt;
  if (edit.verb == Edit::Verb::cap) return "lowers";
  if (edit.verb == Edit::Verb::unset) return "drops";
  if (edit.verb != Edit::Verb::set || restates_request(edit) ||
      applies_only_without(rule, edit.option)) {
    return std::nullopt;
  }
  // A flag has no value to replace, but setting it may drop its opposite.
  const Option* option = find_option(edit.option);
  const bool is_flag = option != nullptr && option->arity == Arity::none;
  if (is_flag && alternative_options(edit.option).empty()) return std::nullopt;
  return "replaces";
}

void warn_about_open_caps(const OpenCaps& caps, const Rule& rule, std::vector<Diagnostic>& found) {
  for (const Edit& edit : rule.edits) {
    if (const auto cap = caps.of(rule, edit)) {
      found.push_back({edit.where, cap->way_round,
                       fmt::format("Add a check with {} for the same jobs.", cap->limit),
                       rule.name});
    }
  }
}

void warn_about_silent_rewrite(const Rule& rule, std::vector<Diagnostic>& found) {
  if (rule.message || rule.level != Level::reject) return;
  for (const Edit& edit : rule.edits) {
    const auto effect = effect_on_request(rule, edit);
    if (!effect) continue;
    found.push_back(
        {edit.where,
         fmt::format("this silent rewrite of --{} {} what users asked for", edit.option, *effect),
         "Add a message, or level = \"warn\", so that they are told.", rule.name});
    return;
  }
}

// The facts, such as `account`, that fall back on the accounting database for some jobs.
std::set<const FactRow*> facts_that_need_user_defaults(const Policy& policy) {
  std::set<const FactRow*> rows;
  for (const FactRow& row : all_facts()) {
    const auto question = row.source.question;
    if (question && domain_of(*question) == Domain::accounting &&
        !is_always_given(policy, std::string(row.details.options))) {
      rows.insert(&row);
    }
  }
  return rows;
}

Diagnostic default_warning(const Fact& fact, const Location& where, const std::string& rule,
                           bool gate_runs) {
  return {
      where, fmt::format("only the controller knows a user's default {}", fact.name),
      fmt::format("Remove site.look_up_defaults = false, require --{0}, {1}or write --{0} to mean "
                  "what was typed.",
                  fact.name, gate_runs ? "enforce this in the controller too, " : ""),
      rule};
}

void warn_about_required_default(const Rule& rule, const std::set<const FactRow*>& with_default,
                                 std::vector<Diagnostic>& found) {
  for (const Clause& clause : rule.require) {
    for (const auto& [fact, matcher, where] : clause.entries) {
      if (matcher.present != true || !with_default.contains(fact.row)) continue;
      found.push_back(
          {where,
           fmt::format("require.{0} = true holds for anyone who has a default {0}", fact.name),
           fmt::format("Write require.--{0} = true, so that users must name one.", fact.name),
           rule.name});
    }
  }
}

// The first entry of a list, or key of a table, that is not plain UTF-8.
void warn_about_files(const Policy& policy, PolicyCache& cache, std::vector<Diagnostic>& found) {
  constexpr std::size_t longest_shown = 80;
  const auto check = [&](const ReferencedFile& file, const char* verb, const char* hint,
                         const auto& read_texts) {
    try {
      for (const std::string_view text : read_texts()) {
        const std::string shown = printable(text);
        if (shown == text) continue;
        found.push_back({file.named_at(),
                         fmt::format("{} {} \"{}\", which is not plain UTF-8 text", file.path(),
                                     verb, shortened(shown, longest_shown)),
                         hint});
        return;
      }
    } catch (const RuleFault&) {
      return;  // deferred_errors reports an error in the file.
    }
  };
  for (const auto& file : policy.referenced_files) {
    if (file->use() != FileUse::list) continue;
    check(*file, "lists", "Save it as UTF-8, with one entry on each line.",
          [&] { return cache.list(*file).lines(); });
  }
  for (const auto& table : policy.tables) {
    if (!table->file) continue;
    check(*table->file, "has the key", "Save it as UTF-8.", [&] {
      std::vector<std::string_view> keys;
      for (const auto& row : cache.all_rows(*table).rows)
        std::ranges::copy(split(row.first, key_end), std::back_inserter(keys));
      return keys;
    });
  }
}

}  // namespace

std::vector<Diagnostic> policy_warnings(const Policy& policy, PolicyCache& cache, Release release,
                                        const std::function<bool(const Rule&)>& gate_runs) {
  std::vector<Diagnostic> found = policy.value_warnings;
  warn_about_files(policy, cache, found);
  const bool looks_up = policy.settings.look_up_defaults;
  const auto needs_defaults = facts_that_need_user_defaults(policy);
  for (const auto& table : policy.tables) {
    for (const Fact& key : table->keys) {
      if (!looks_up && needs_defaults.contains(key.row))
        found.push_back(default_warning(key, table->where, {}, false));
    }
  }
  const OpenCaps caps(policy);
  for (const Rule& rule : policy.rules) {
    if (rule.broken) continue;
    if (rule.kind == Rule::Kind::exemption) warn_about_exemption(rule, found);
    warn_about_silent_rewrite(rule, found);
    warn_about_open_caps(caps, rule, found);
    if (looks_up) warn_about_required_default(rule, needs_defaults, found);
    for (const Clause* clause : clauses_of(rule)) {
      for (const auto& [fact, matcher, where] : clause->entries) {
        const Option* option = fact.kind == Fact::Kind::row ? nullptr : find_option(fact.key);
        if (option != nullptr && !exists_in_release(*option, release)) {
          found.push_back({where,
                           fmt::format("Slurm {} has no --{}, so no job gives it", to_text(release),
                                       option->name),
                           "", rule.name});
        }
        if (!looks_up && needs_defaults.contains(fact.row)) {
          found.push_back(default_warning(fact, where, rule.name, gate_runs && gate_runs(rule)));
        }
      }
    }
  }
  return found;
}

}  // namespace spolicy
