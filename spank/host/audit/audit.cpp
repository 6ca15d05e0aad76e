#include "spank/host/audit/audit.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <set>
#include <utility>

#include "spank/host/audit/record.hpp"
#include "spank/host/audit/secrets.hpp"
#include "spank/host/audit/syslog.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

constexpr std::size_t longest_recorded_name = 128;
constexpr std::size_t most_logged_faults = 20;

// The longest value and the longest message that a line keeps. Each pair is tried until it fits.
struct Room {
  std::size_t value;
  std::size_t message;
};
constexpr std::array<Room, 3> rooms{{{4096, 1024}, {512, 160}, {64, 0}}};

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  gmtime_r(&now, &parts);
  std::array<char, sizeof "2030-01-31T23:59:59Z"> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

std::optional<std::string> listed_fact(const Decision& decision, std::string_view name) {
  if (decision.facts.empty()) return std::nullopt;
  const auto found = decision.facts.front().find(name);
  if (found == decision.facts.front().end()) return std::nullopt;
  return to_text(found->second);
}

std::string stamp_text(Site& site, Question question) {
  return shortened(text_in_answer(site.ask(question, {})).value_or(""), longest_recorded_name);
}

Stamp make_stamp(const Decision& decision, const Submission& submission, Site& site) {
  Stamp stamp{.time = utc_now(),
              .user = stamp_text(site, Question::user),
              .host = stamp_text(site, Question::host),
              .command = std::string(to_text(submission.command)),
              .gate = submission.argv.empty() ? "controller" : "plugin",
              .release = submission.release,
              .faults = decision.faults.size()};
  if (stamp.user.empty()) stamp.user = stamp_text(site, Question::uid);
  stamp.command = listed_fact(decision, "command").value_or(stamp.command);
  return stamp;
}

// A partition's settings count as absent only if the line names that one partition.
List absent_names(const std::vector<const FactRow*>& rows, const FactValues& facts) {
  const auto partition = facts.find("partition");
  const bool one_partition =
      partition != facts.end() && to_text(partition->second).find(',') == std::string::npos;
  List names;
  names.reserve(rows.size());
  for (const FactRow* row : rows) {
    const bool of_partition = row->source.question && is_of_partition(*row->source.question);
    if (one_partition || !of_partition) names.emplace_back(row->name);
  }
  return names;
}

// A long value is withheld, and never cut short, so that a replay cannot misread it.
void fit_into(Record& record, Room room) {
  const auto withhold_long = [room](std::optional<std::string>& text, bool& withheld) {
    if (!text || text->size() <= room.value) return;
    text.reset();
    withheld = true;
  };
  for (auto& component : record.components) {
    for (auto& option : component.given) withhold_long(option.text, option.withheld);
    std::erase_if(component.facts, [room](const auto& fact) {
      const Value& value = fact.second;
      const bool is_text =
          std::holds_alternative<std::string>(value) || std::holds_alternative<List>(value);
      return is_text && to_text(value).size() > room.value;
    });
  }
  for (auto& [rewrite, withheld] : record.rewrites) withhold_long(rewrite.value, withheld);
  for (auto& finding : record.findings) {
    for (std::string* text : {&finding.message, &finding.hint}) {
      *text = room.message == 0 ? "" : shortened(*text, room.message);
    }
  }
}

// Drops more and more of the record, until it fits. The last resort still shows which rules fired.
template <class Fits>
void cut_down(Record& record, const Fits& fits) {
  for (const Room room : rooms) {
    fit_into(record, room);
    if (fits()) return;
  }
  record.stamp->truncated = true;
  record.components.clear();
  record.member_of.clear();
  std::set<std::string> seen;
  const auto repeats = [&seen](const std::string& rule) { return !seen.insert(rule).second; };
  std::erase_if(record.findings, [&](const Finding& finding) { return repeats(finding.rule); });
  seen.clear();
  std::erase_if(record.rewrites, [&](const auto& each) { return repeats(each.rewrite.rule); });
  for (auto& [rewrite, withheld] : record.rewrites) {
    rewrite.option = shortened(rewrite.option, longest_recorded_name);  // A user names variables.
  }
  while (!fits()) {
    record.findings.resize(record.findings.size() * 3 / 4);
    record.rewrites.resize(record.rewrites.size() / 2);
  }
}

std::size_t bytes_of(const List& texts) {
  std::size_t bytes = 0;
  for (const std::string& text : texts) bytes += sizeof(std::string) + text.size();
  return bytes;
}

std::size_t bytes_of(const RecordedComponent& component) {
  std::size_t bytes = sizeof component + bytes_of(component.absent);
  for (const auto& option : component.given) {
    bytes += sizeof option + option.name.size() + option.from.size();
    if (option.text) bytes += option.text->size();
  }
  for (const auto& fact : component.facts) {
    bytes += sizeof fact + fact.first.size();
    if (const auto* text = std::get_if<std::string>(&fact.second)) bytes += text->size();
    if (const auto* list = std::get_if<List>(&fact.second)) bytes += bytes_of(*list);
  }
  return bytes;
}

// It leaves out the allocator's own share.
std::size_t bytes_of(const Record& record) {
  std::size_t bytes = sizeof record;
  for (const auto& component : record.components) bytes += bytes_of(component);
  for (const Finding& finding : record.findings) {
    bytes += sizeof finding + finding.rule.size() + finding.message.size() + finding.hint.size();
  }
  for (const auto& [rewrite, withheld] : record.rewrites) {
    bytes += sizeof rewrite + rewrite.rule.size() + rewrite.option.size();
    if (rewrite.value) bytes += rewrite.value->size();
  }
  for (const auto& group : record.member_of) bytes += sizeof group + group.first.size();
  return bytes;
}

}  // namespace

bool asks_for_audit_line(const Decision& decision, const Policy& policy) {
  if (policy.settings.mode == Mode::off) return false;
  return policy.settings.audit ||
         std::ranges::any_of(decision.findings,
                             [](const Finding& each) { return each.level == Level::audit; }) ||
         !std::ranges::all_of(decision.rewrites, &Rewrite::applied);
}

Record audit_record(Decision decision, const Submission& submission, const Policy& policy,
                    PolicyCache& cache, Site& site, OnError on_error) {
  Memberships member_of = std::move(decision.member_of);
  Stamp stamp = make_stamp(decision, submission, site);
  const Secrets secrets(policy, cache, decision);
  const auto absent = std::move(decision.absent_facts);
  Record record = make_record(std::move(decision), submission, on_error);
  record.stamp = std::move(stamp);
  secrets.remove_from(record);
  for (Finding& finding : record.findings) {
    finding.fix.clear();
    finding.failed.clear();
    finding.origin.reset();
  }
  for (std::size_t index = 0; index < absent.size(); ++index) {
    RecordedComponent& component = record.components.at(index);
    component.absent = absent_names(absent[index], component.facts);
  }
  record.member_of = std::move(member_of);
  return record;
}

std::size_t shrink_to_wait(Record& record) {
  std::size_t bytes = 0;
  const auto fits = [&] {
    bytes = bytes_of(record);
    return bytes <= largest_waiting_record;
  };
  if (fits()) return bytes;
  cut_down(record, fits);
  record = Record(record);  // A copy has no spare capacity.
  return bytes;
}

std::string audit_line(Record record) {
  std::string line;
  cut_down(record, [&] {
    line = to_json(record);
    return line.size() <= longest_audit_line;
  });
  return line;
}

void log_faults(const Decision& decision, const Policy& policy, PolicyCache& cache) {
  if (decision.faults.empty()) return;
  const Secrets secrets(policy, cache, decision);
  const Syslog syslog;
  for (std::size_t i = 0; i < std::min(decision.faults.size(), most_logged_faults); ++i) {
    const std::string text = printable(to_text(secrets.without_secrets(decision.faults[i])));
    syslog.send(Severity::error, std::string(fault_marker) + shortened(text, longest_audit_line));
  }
}

void record_decision(const Decision& decision, const Submission& submission, const Policy& policy,
                     PolicyCache& cache, Site& site, OnError on_error, std::optional<AuditId> id) {
  if (asks_for_audit_line(decision, policy)) {
    Record record = audit_record(decision, submission, policy, cache, site, on_error);
    if (record.verdict == Verdict::accept) record.stamp->id = id;
    Syslog().send(Severity::info, audit_line(std::move(record)));
  }
  log_faults(decision, policy, cache);
}

}  // namespace spolicy
