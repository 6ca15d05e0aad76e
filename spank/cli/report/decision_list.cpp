#include "spank/cli/report/decision_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "parser/values/quoting.hpp"
#include "parser/values/text.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

// A line has the options from all their sources, and neither the script nor the program.
std::string recorded_command(const Record& record) {
  List words{record.stamp->command};
  for (const RecordedComponent& component : record.components) {
    if (&component != &record.components.front()) words.emplace_back(":");
    for (const auto& [name, text, from, withheld] : component.given)
      words.push_back(withheld ? fmt::format("--{}=...", name) : long_form(name, text));
  }
  if (record.stamp->truncated) words.emplace_back("...");
  return join(words, " ");
}

// The plugin's line shows what was typed. The controller's adds the rules that only it has judged.
void merge_lines(Record& kept, Record other) {
  if (other.stamp->is_of_plugin()) std::swap(kept, other);
  if (other.verdict == Verdict::reject) {
    kept.verdict = Verdict::reject;
    kept.stamp->gate = other.stamp->gate;
  }
  for (Finding& finding : other.findings) {
    const auto is_same = [&](const Finding& each) {
      return each.rule == finding.rule && each.level == finding.level;
    };
    if (std::ranges::none_of(kept.findings, is_same)) kept.findings.push_back(std::move(finding));
  }
  for (RecordedRewrite& made : other.rewrites) {
    const auto is_same = [&](const RecordedRewrite& each) {
      return each.rewrite.rule == made.rewrite.rule && each.rewrite.option == made.rewrite.option;
    };
    if (std::ranges::none_of(kept.rewrites, is_same)) kept.rewrites.push_back(std::move(made));
  }
}

}  // namespace

bool DecisionList::is_wanted(const Record& record) const {
  const auto is_by_rule = [this](const auto& each) { return each.rule == rule_; };
  return (!user_ || record.stamp->user == user_) &&
         (!rule_ || std::ranges::any_of(record.findings, is_by_rule) ||
          std::ranges::any_of(record.rewrites, is_by_rule, &RecordedRewrite::rewrite));
}

void DecisionList::add(const RepeatedRecord& line) {
  const auto& id = line.record.stamp->id;
  if (const auto place = id ? places_.find(*id) : places_.end(); place != places_.end())
    return merge_lines(kept_[place->second].record, line.record);
  // The plugin's line may yet show that the rule acted on a job which the controller refused.
  const bool may_be_wanted = rule_ && id && line.record.verdict == Verdict::reject;
  if (!may_be_wanted && !is_wanted(line.record)) return;
  if (id) places_[*id] = kept_.size();
  kept_.push_back({line.record, id ? 1 : line.times});
}

std::vector<RepeatedRecord> DecisionList::take() && {
  std::erase_if(kept_, [this](const RepeatedRecord& each) { return !is_wanted(each.record); });
  std::stable_sort(kept_.begin(), kept_.end(), [](const auto& one, const auto& other) {
    return one.record.stamp->time < other.record.stamp->time;
  });
  return std::move(kept_);
}

std::string decision_text(const RepeatedRecord& decision) {
  const auto& [record, times] = decision;
  const Stamp& stamp = *record.stamp;
  List lines{fmt::format("{} {} on {}: {} by the {}{}", stamp.time, stamp.user, stamp.host,
                         record.verdict == Verdict::reject ? "rejected" : "accepted", stamp.gate,
                         times > 1 ? fmt::format(", {} times", times) : ""),
             "  " + recorded_command(record)};
  for (const Finding& each : record.findings) {
    lines.push_back(fmt::format("  {}: {} [{}]", to_text(each.level),
                                each.message.empty() ? "(not recorded)" : each.message, each.rule));
    if (!each.hint.empty()) lines.push_back("    hint: " + each.hint);
  }
  for (const auto& [rewrite, withheld] : record.rewrites) {
    const std::string value = withheld ? "=..." : rewrite.value ? "=" + *rewrite.value : "";
    lines.push_back(fmt::format("  {}{} {}{} [{}]", rewrite.applied ? "" : "audit: ",
                                rewrite.change == Change::unset ? "unset" : "set",
                                shown_target(rewrite.option), value, rewrite.rule));
  }
  if (stamp.faults > 0) lines.emplace_back("  fault: a rule could not be evaluated");
  std::string text;
  for (const std::string& line : lines) text += printable(line) + "\n";
  return text + "\n";
}

Json decision_json(const RepeatedRecord& decision) {
  Json json = Json::parse(to_json(decision.record));
  for (const char* key : {"format", "id", "components", "member_of"}) json.erase(key);
  json["run"] = recorded_command(decision.record);
  json["count"] = decision.times;
  return json;
}

}  // namespace spolicy
