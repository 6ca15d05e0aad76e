// What is valid in a policy and probably not meant.
#include <fmt/core.h>

#include <algorithm>

#include "spank/policy/load/load.hpp"
#include "spank/policy/model/printable.hpp"
#include "spank/policy/rewrite/edit.hpp"

namespace spolicy {
namespace {

// Whether a user can give it any value and still run the job that they want.
bool is_users_to_choose(const Fact& fact) {
  const std::string_view name = fact.kind == Fact::Kind::row ? fact.name : fact.key;
  if (fact.kind == Fact::Kind::row) {
    return name.starts_with("env.") || name.starts_with("script") || name == "argv" ||
           name == "workdir" || name == "in_job";
  }
  return name.starts_with("site-") || name.starts_with("mail-") || name == "comment" ||
         name == "job-name" || name == "extra" || name == "output" || name == "error" ||
         name == "chdir" || name == "wrap" || name == "export";
}

void doubt_exemption(const Rule& rule, std::vector<Diagnostic>& found) {
  if (rule.when.empty() && rule.unless.empty()) {
    found.push_back({rule.where, "this exemption holds for every job", "Add a when.", rule.name});
  }
  for (const Clause& clause : rule.when) {
    const auto& entries = clause.entries;
    const auto chosen = [](const Entry& entry) { return is_users_to_choose(entry.fact); };
    if (clause.lua || entries.empty() || !std::all_of(entries.begin(), entries.end(), chosen))
      continue;
    found.push_back({entries.front().where,
                     fmt::format("this exemption rests on {}, which the user controls",
                                 entries.front().fact.name),
                     "Add user or groups, unless anyone may take it.", rule.name});
  }
}

// Whether the option is sure to be there when the checks run.
bool is_always_given(const Policy& policy, const std::string& option) {
  const auto sets_it = [&option](const Edit& edit) {
    return edit.option == option && edit.verb != Edit::Verb::unset;
  };
  const auto requires_it = [&option](const Entry& entry) {
    return entry.fact.name == "--" + option && entry.matcher.present != false;
  };
  return std::any_of(policy.rules.begin(), policy.rules.end(), [&](const Rule& rule) {
    if (!rule.when.empty() || !rule.unless.empty()) return false;
    if (std::any_of(rule.edits.begin(), rule.edits.end(), sets_it)) return true;
    return rule.require.size() == 1 && std::any_of(rule.require.front().entries.begin(),
                                                   rule.require.front().entries.end(), requires_it);
  });
}

void doubt_list(const ReferencedFile& file, std::vector<Diagnostic>& found) try {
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

std::vector<Diagnostic> doubts(const Policy& policy, Release release) {
  std::vector<Diagnostic> found = policy.doubtful_values;
  for (const auto& file : policy.referenced_files) {
    if (file != policy.settings.lua) doubt_list(*file, found);
  }
  const bool has_account = is_always_given(policy, "account");
  const bool has_qos = is_always_given(policy, "qos");
  for (const Rule& rule : policy.rules) {
    if (rule.broken) continue;
    if (rule.kind == Rule::Kind::exemption) doubt_exemption(rule, found);
    for (const Clause* clause : clauses_of(rule)) {
      for (const auto& [fact, matcher, where] : clause->entries) {
        const Option* option = fact.kind == Fact::Kind::row ? nullptr : find_option(fact.key);
        if (option != nullptr && !exists_in_release(*option, release)) {
          found.push_back({where,
                           fmt::format("Slurm {} has no --{}, so no job gives it", to_text(release),
                                       option->name),
                           "", rule.name});
        }
        if ((fact.name == "account" && !has_account) || (fact.name == "qos" && !has_qos)) {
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
