#include "spank/policy/messages/private_parts.hpp"

#include <algorithm>

#include "spank/policy/facts/fact_names.hpp"

namespace spolicy {
namespace {

constexpr FactRow sites_list{
    "", Type::text, "on a list that the site keeps", {}, {}, Privacy::recorded, Comparison::exact};

// Groups and accounts are private where they say who is exempt.
bool is_private(const Entry& entry, bool exempts) {
  const NameKind names = entry.fact.details().names;
  const bool names_team = names == NameKind::group || names == NameKind::account;
  return !entry.matcher.present && (names_users(entry.fact) || (exempts && names_team));
}

void withhold_in(Clause& clause, bool exempts, const RuleReader& reader) {
  for (Entry& entry : clause.entries) {
    if (!is_private(entry, exempts)) {
      withhold_file(entry.matcher);
    } else if (auto own = reader.matching_name(entry)) {
      entry.matcher = {.values = {*std::move(own)}};
    } else {
      entry.matcher = {.facts = {fact_of_row(sites_list)}};
    }
  }
}

}  // namespace

bool names_users(const Fact& fact) {
  const auto question = fact.row != nullptr ? fact.row->source.question : std::nullopt;
  return question == Question::user || question == Question::uid;
}

void withhold_file(Matcher& matcher) {
  if (!matcher.file) return;
  matcher.file.reset();
  matcher.facts.push_back(fact_of_row(sites_list));
}

Clause without_private_parts(Clause clause) {
  withhold_in(clause, false, {});
  return clause;
}

Rule without_private_parts(Rule rule, const RuleReader& reader) {
  for (Clause& clause : rule.when) withhold_in(clause, rule.kind == Rule::Kind::exemption, reader);
  for (Clause& clause : rule.unless) withhold_in(clause, true, reader);
  for (Clause& clause : rule.require) withhold_in(clause, false, reader);
  if (rule.limit) withhold_in(*rule.limit, false, reader);
  if (rule.forbid) withhold_in(*rule.forbid, false, reader);
  return rule;
}

std::optional<Rule> readers_part_of(Rule exemption, const RuleReader& reader) {
  const auto names_someone = [](const Entry& entry) { return is_private(entry, true); };
  const auto names_others = [&](const Entry& entry) {
    return names_someone(entry) && !reader.matching_name(entry);
  };
  const auto is_for_others = [&](const Clause& clause) {
    return std::ranges::any_of(clause.entries, names_someone)
               ? std::ranges::any_of(clause.entries, names_others)
               : !reader.meets(clause);
  };
  const auto leaves_reader_out = [&](const Clause& clause) {
    return std::ranges::any_of(clause.entries, names_someone) && reader.meets(clause);
  };
  if (std::ranges::any_of(exemption.unless, leaves_reader_out)) return std::nullopt;
  if (std::erase_if(exemption.when, is_for_others) > 0 && exemption.when.empty())
    return std::nullopt;
  return without_private_parts(std::move(exemption), reader);
}

}  // namespace spolicy
