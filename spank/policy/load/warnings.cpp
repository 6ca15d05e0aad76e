// What is valid in a policy and probably not meant.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "spank/policy/facts/fact_table.hpp"
#include "spank/policy/load/load.hpp"
#include "spank/policy/model/printable.hpp"
#include "spank/policy/rewrite/edit.hpp"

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

// The facts, such as `account`, that fall back on the accounting database for some jobs.
std::set<const FactRow*> facts_that_need_user_defaults(const Policy& policy) {
  std::set<const FactRow*> rows;
  for (const FactRow& row : all_facts()) {
    const auto question = row.source.question;
    if (question && source_of(*question) == AnswerSource::accounting &&
        !is_always_given(policy, std::string(row.details.options))) {
      rows.insert(&row);
    }
  }
  return rows;
}

void warn_about_list(const ReferencedFile& file, std::vector<Diagnostic>& found) try {
  constexpr std::size_t longest_shown = 80;
  if (const auto line = file.unprintable_line()) {
    found.push_back({file.named_at(),
                     fmt::format("{} lists \"{}\", which is not plain UTF-8 text", file.path(),
                                 shortened(*line, longest_shown)),
                     "Save it as UTF-8, with one entry on each line."});
  }
} catch (const RuleFault&) {
  // deferred_errors reports a file that cannot be read.
}

}  // namespace

std::vector<Diagnostic> policy_warnings(const Policy& policy, Release release) {
  std::vector<Diagnostic> found = policy.value_warnings;
  for (const auto& file : policy.referenced_files) {
    if (file != policy.settings.lua) warn_about_list(*file, found);
  }
  const auto needs_defaults = facts_that_need_user_defaults(policy);
  for (const Rule& rule : policy.rules) {
    if (rule.broken) continue;
    if (rule.kind == Rule::Kind::exemption) warn_about_exemption(rule, found);
    for (const Clause* clause : clauses_of(rule)) {
      for (const auto& [fact, matcher, where] : clause->entries) {
        const Option* option = fact.kind == Fact::Kind::row ? nullptr : find_option(fact.key);
        if (option != nullptr && !exists_in_release(*option, release)) {
          found.push_back({where,
                           fmt::format("Slurm {} has no --{}, so no job gives it", to_text(release),
                                       option->name),
                           "", rule.name});
        }
        if (needs_defaults.contains(fact.row)) {
          found.push_back(
              {where, fmt::format("only the controller knows a user's default {}", fact.name),
               fmt::format("Require --{0}, enforce this in the controller too, or write "
                           "--{0} to mean what was typed.",
                           fact.name),
               rule.name});
        }
      }
    }
  }
  return found;
}

}  // namespace spolicy
