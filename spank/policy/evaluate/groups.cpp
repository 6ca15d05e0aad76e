#include "spank/policy/evaluate/groups.hpp"

#include <algorithm>

#include "parser/values/text.hpp"

namespace spolicy {
namespace {

// So that a replay can judge the same rule, although the audit line lacks the user's groups.
void note_memberships(Evaluation& evaluation, const std::string& names, const List& groups) {
  constexpr std::size_t most_noted = 32;
  constexpr std::size_t longest_noted = 64;
  const auto note = [&](std::string_view name, bool is_member) {
    if (evaluation.member_of.size() < most_noted && name.size() <= longest_noted) {
      evaluation.member_of.emplace(name, is_member);
    }
  };
  const auto asked = split(names, '\n');
  if (const auto found = std::ranges::find_first_of(groups, asked); found != groups.end()) {
    note(*found, true);
  } else if (asked.size() <= most_noted) {
    for (const std::string_view name : asked) note(name, false);
  }
}

bool may_read_groups(const Policy& policy, const Rule& rule) {
  // A function of site.lua may read any fact.
  const auto has_lua = [](const Clause* clause) { return clause->lua.has_value(); };
  const auto is_derived = [](const Fact* fact) {
    return fact->site() != nullptr && fact->site()->lua;
  };
  const auto facts = facts_read(rule);
  return std::ranges::any_of(facts, &Fact::is_groups) ||
         (!policy.settings.lua.empty() && (std::ranges::any_of(clauses_of(rule), has_lua) ||
                                           std::ranges::any_of(facts, is_derived)));
}

}  // namespace

MaybeValue groups_among(Job& job, const Fact& groups, const std::string& names) {
  // Only a user's own text is longer.
  constexpr std::size_t longest_key = std::size_t{1} << 16;
  Evaluation& evaluation = job.evaluation;
  const auto& knows = evaluation.options.knows;
  if (names.size() > longest_key || (knows && !knows(groups))) return job.read(groups);
  return evaluation.ask(Question::groups, names);
}

std::optional<MaybeValue> groups_for(Job& job, const Entry& entry) {
  const Matcher& matcher = entry.matcher;
  if (!matcher.has_choices() || !matcher.globs.empty() || !matcher.regexes.empty() || matcher.min ||
      matcher.max) {
    return std::nullopt;
  }
  auto names =
      matcher.file ? job.evaluation.cache().list(*matcher.file).lines_if_few() : std::string();
  if (!names) return std::nullopt;
  for (const Value& value : matcher.values) *names += to_text(value) + '\n';
  for (const Fact& fact : matcher.facts) {
    const auto& value = job.read(fact).value;
    std::string text = value ? to_text(*value) : "";
    if (fact.type == Type::list || fact.traits.comma_list) std::ranges::replace(text, ',', '\n');
    if (!text.empty()) *names += text + '\n';
  }
  if (names->empty()) return MaybeValue{List{}};
  MaybeValue found = groups_among(job, entry.fact, *names);
  // A fact may be secret.
  if (job.evaluation.options.report != FactReport::none && matcher.facts.empty() &&
      found.unknown == nullptr && found.value) {
    note_memberships(job.evaluation, *names, std::get<List>(*found.value));
  }
  return found;
}

bool is_refused_for_groups(const Policy& policy, const Decision& decision) {
  const auto depends_on_groups = [&](const Rule& rule) {
    return may_read_groups(policy, rule) ||
           std::ranges::any_of(policy.exemptions, [&](std::size_t index) {
             return lifts(policy.rules[index], rule) &&
                    may_read_groups(policy, policy.rules[index]);
           });
  };
  return std::ranges::any_of(decision.findings, [&](const Finding& finding) {
    if (finding.level != Level::reject) return false;
    const auto& of_options = policy.site_option_checks;
    const auto of_option = std::ranges::find(of_options, finding.rule, &Rule::name);
    const Rule* rule =
        of_option != of_options.end() ? &*of_option : find_rule(policy, finding.rule);
    return rule != nullptr && depends_on_groups(*rule);
  });
}

}  // namespace spolicy
