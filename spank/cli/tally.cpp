#include "spank/cli/tally.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/cli/terminal.hpp"

namespace spolicy {
namespace {

using NamedEffects = std::vector<std::pair<std::string, Effects>>;

EffectsByName effects_by_rule(const Record& record) {
  EffectsByName rules;
  for (const auto& finding : record.findings) {
    Effects& effects = rules[finding.rule];
    if (finding.level == Level::reject) effects.rejected = 1;
    if (finding.level == Level::warn) effects.warned = 1;
    if (finding.level == Level::audit) effects.audited = 1;
  }
  for (const auto& each : record.rewrites) {
    Effects& effects = rules[each.rewrite.rule];
    (each.rewrite.applied ? effects.rewritten : effects.audited) = 1;
  }
  return rules;
}

template <class Weight>
NamedEffects heaviest_first(const EffectsByName& all, Weight weight) {
  NamedEffects sorted(all.begin(), all.end());
  std::stable_sort(sorted.begin(), sorted.end(), [&weight](const auto& one, const auto& other) {
    return weight(one.second) > weight(other.second);
  });
  return sorted;
}

NamedEffects most_stopped_first(const EffectsByName& users) {
  return heaviest_first(users, [](const Effects& each) {
    return std::tuple(each.rejected, each.audited, each.submissions);
  });
}

std::string effects_table(std::string heading, const NamedEffects& entries) {
  std::size_t most = 0;
  for (const auto& entry : entries) most = std::max(most, entry.second.submissions);
  std::vector<Row> rows{
      {std::move(heading), "Submissions", "Rejected", "Warned", "Audited", "Rewritten", ""}};
  for (const auto& [name, each] : entries) {
    rows.push_back({name, std::to_string(each.submissions), std::to_string(each.rejected),
                    std::to_string(each.warned), std::to_string(each.audited),
                    std::to_string(each.rewritten), bar(each.submissions, most)});
  }
  return table_text(std::move(rows));
}

// Cuts the list down, and says so.
std::string keep_first(NamedEffects& users, std::size_t most) {
  if (users.size() <= most) return {};
  const std::size_t left_out = users.size() - most;
  users.resize(most);
  return fmt::format("... and {}; --top lists more.\n", counted(left_out, "other user"));
}

}  // namespace

void Effects::add(const Effects& other, std::size_t times) {
  submissions += times;
  rejected += other.rejected * times;
  warned += other.warned * times;
  audited += other.audited * times;
  rewritten += other.rewritten * times;
}

void Tally::add(const Record& record, std::size_t times) {
  const Stamp& stamp = *record.stamp;
  Effects whole{.rejected = record.verdict == Verdict::reject ? 1U : 0U};
  for (const auto& [rule, effects] : effects_by_rule(record)) {
    by_rule[rule].add(effects, times);
    if (effects.rejected > 0) rejections[stamp.user][rule] += times;
    whole.warned |= effects.warned;
    whole.audited |= effects.audited;
    whole.rewritten |= effects.rewritten;
  }
  total.add(whole, times);
  by_user[stamp.user].add(whole, times);
  by_day[stamp.time.substr(0, stamp.time.find('T'))].add(whole, times);
}

std::string to_text(const Effects& total) {
  return fmt::format("{}: {} rejected, {} warned, {} audited, {} rewritten",
                     counted(total.submissions, "submission"), total.rejected, total.warned,
                     total.audited, total.rewritten);
}

std::string rule_table(const Tally& tally) {
  return effects_table(
      "Rule", heaviest_first(tally.by_rule, [](const Effects& each) { return each.submissions; }));
}

std::string day_table(const Tally& tally) {
  return effects_table("Day (UTC)", {tally.by_day.begin(), tally.by_day.end()});
}

std::string user_table(const Tally& tally, std::size_t most) {
  NamedEffects users = most_stopped_first(tally.by_user);
  const std::string rest = keep_first(users, most);
  return effects_table("User", users) + rest;
}

std::string rejection_table(const Tally& tally, const std::string& heading, std::size_t most) {
  NamedEffects users = most_stopped_first(tally.by_user);
  std::erase_if(users, [&](const auto& user) { return !tally.rejections.contains(user.first); });
  const std::string rest = keep_first(users, most);
  std::vector<Row> rows{{heading, "Submissions", "By rule"}};
  for (const auto& [user, effects] : users) {
    std::vector<std::string> rules;
    for (const auto& [rule, count] : tally.rejections.at(user)) {
      rules.push_back(fmt::format("{} ({})", rule, count));
    }
    rows.push_back({user, std::to_string(effects.rejected), join(rules, ", ")});
  }
  return table_text(std::move(rows)) + rest;
}

}  // namespace spolicy
