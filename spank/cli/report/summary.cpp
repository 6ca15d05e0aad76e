#include "spank/cli/report/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/cli/common/terminal.hpp"

namespace spolicy {
namespace {

using SortedCounts = std::vector<std::pair<std::string, ActionCounts>>;

ActionCountsByName counts_by_rule(const Record& record) {
  ActionCountsByName rules;
  for (const auto& finding : record.findings) {
    ActionCounts& counts = rules[finding.rule];
    if (finding.level == Level::reject) counts.rejected = 1;
    if (finding.level == Level::warn) counts.warned = 1;
    if (finding.level == Level::audit) counts.audited = 1;
  }
  for (const auto& each : record.rewrites) {
    ActionCounts& counts = rules[each.rewrite.rule];
    (each.rewrite.applied ? counts.rewritten : counts.audited) = 1;
  }
  return rules;
}

template <class SortKey>
SortedCounts sorted_descending(const ActionCountsByName& all, SortKey sort_key) {
  SortedCounts sorted(all.begin(), all.end());
  std::stable_sort(sorted.begin(), sorted.end(), [&sort_key](const auto& one, const auto& other) {
    return sort_key(one.second) > sort_key(other.second);
  });
  return sorted;
}

SortedCounts most_rejected_first(const ActionCountsByName& users) {
  return sorted_descending(users, [](const ActionCounts& each) {
    return std::tuple(each.rejected, each.audited, each.submissions);
  });
}

std::string counts_table(std::string heading, const SortedCounts& entries) {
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

// Shortens the list to `most` users. Returns a line that says how many were left out.
std::string keep_first(SortedCounts& users, std::size_t most) {
  if (users.size() <= most) return {};
  const std::size_t left_out = users.size() - most;
  users.resize(most);
  return fmt::format("... and {}; --top lists more.\n", counted(left_out, "other user"));
}

}  // namespace

void to_json(Json& json, const ActionCounts& counts) {
  json = {{"submissions", counts.submissions},
          {"rejected", counts.rejected},
          {"warned", counts.warned},
          {"audited", counts.audited},
          {"rewritten", counts.rewritten}};
}

void ActionCounts::add(const ActionCounts& other, std::size_t times) {
  submissions += times;
  rejected += other.rejected * times;
  warned += other.warned * times;
  audited += other.audited * times;
  rewritten += other.rewritten * times;
}

void ActionCounts::merge(const ActionCounts& other) {
  rejected |= other.rejected;
  warned |= other.warned;
  audited |= other.audited;
  rewritten |= other.rewritten;
}

void JobActions::merge(const JobActions& other) {
  if (other.is_of_plugin)
    std::tie(is_of_plugin, user, day) = std::tuple(true, other.user, other.day);
  rejected = rejected || other.rejected;
  for (const auto& [rule, counts] : other.rules) rules[rule].merge(counts);
}

JobActions actions_in(const Record& record) {
  const Stamp& stamp = *record.stamp;
  return {stamp.is_of_plugin(), stamp.user, stamp.time.substr(0, stamp.time.find('T')),
          record.verdict == Verdict::reject, counts_by_rule(record)};
}

void Summary::add(const JobActions& job, std::size_t times) {
  ActionCounts whole;
  for (const auto& [rule, counts] : job.rules) {
    by_rule[rule].add(counts, times);
    if (counts.rejected > 0) rejections[job.user][rule] += times;
    whole.merge(counts);
  }
  whole.rejected = job.rejected ? 1 : 0;
  total.add(whole, times);
  by_user[job.user].add(whole, times);
  by_day[job.day].add(whole, times);
}

std::string to_text(const ActionCounts& total) {
  return fmt::format("{}: {} rejected, {} warned, {} audited, {} rewritten",
                     counted(total.submissions, "submission"), total.rejected, total.warned,
                     total.audited, total.rewritten);
}

std::string rule_table(const Summary& summary) {
  return counts_table("Rule", sorted_descending(summary.by_rule, [](const ActionCounts& each) {
                        return each.submissions;
                      }));
}

std::string day_table(const Summary& summary) {
  return counts_table("Day (UTC)", {summary.by_day.begin(), summary.by_day.end()});
}

std::string user_table(const Summary& summary, std::size_t most) {
  SortedCounts users = most_rejected_first(summary.by_user);
  const std::string rest = keep_first(users, most);
  return counts_table("User", users) + rest;
}

std::string rejection_table(const Summary& summary, const std::string& heading, std::size_t most) {
  SortedCounts users = most_rejected_first(summary.by_user);
  std::erase_if(users, [&](const auto& user) { return !summary.rejections.contains(user.first); });
  const std::string rest = keep_first(users, most);
  std::vector<Row> rows{{heading, "Submissions", "By rule"}};
  for (const auto& [user, counts] : users) {
    std::vector<std::string> rules;
    for (const auto& [rule, count] : summary.rejections.at(user)) {
      rules.push_back(fmt::format("{} ({})", rule, count));
    }
    rows.push_back({user, std::to_string(counts.rejected), join(rules, ", ")});
  }
  return table_text(std::move(rows)) + rest;
}

Json summary_json(const Summary& summary) {
  Json json = summary.total;
  json["rules"] = summary.by_rule;
  json["users"] = summary.by_user;
  json["days"] = summary.by_day;
  for (const auto& [user, rules] : summary.rejections) json["users"][user]["rejected_by"] = rules;
  return json;
}

Json report_json(const Summary& summary, const LineCounts& lines) {
  Json json = summary_json(summary);
  json["lines"] = {{"plugin", lines.plugin},
                   {"controller", lines.controller},
                   {"faults", lines.faults},
                   {"other", lines.other},
                   {"damaged", lines.damaged}};
  if (lines.sacct) json["lines"]["sacct"] = *lines.sacct;
  auto& damaged = json["first_damaged"] = Json::array();
  for (const auto& [file, line, reason] : lines.first_damaged) {
    damaged.push_back({{"file", file}, {"line", line}, {"reason", reason}});
  }
  return json;
}

}  // namespace spolicy
