// Counts what the rules did. Memory grows with the number of rules, users and days, not of lines.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "spank/cli/report/audit_reader.hpp"

namespace spolicy {

// Each field counts submissions, however many components or findings one has.
struct ActionCounts {
  std::size_t submissions = 0;
  std::size_t rejected = 0;
  std::size_t warned = 0;
  std::size_t audited = 0;  // Only logged: an enforced rule would have acted on it.
  std::size_t rewritten = 0;

  void add(const ActionCounts& other, std::size_t times);
  // For the counts of one submission, which are 0 or 1.
  void merge(const ActionCounts& other);
  auto operator<=>(const ActionCounts&) const = default;
};
// The JSON library finds this by its name, also for the entries of a map.
void to_json(nlohmann::json& json, const ActionCounts& counts);

using ActionCountsByName = std::map<std::string, ActionCounts, std::less<>>;
using CountsByName = std::map<std::string, std::size_t, std::less<>>;

// What the rules did to one submission.
struct JobActions {
  bool is_of_plugin = false;
  std::string user;
  std::string day;
  bool rejected = false;
  ActionCountsByName rules;

  // With another line of the same job.
  void merge(const JobActions& other);
  auto operator<=>(const JobActions&) const = default;
};

// The Record must have a stamp. Its components are not used.
JobActions actions_in(const Record& record);

struct Summary {
  ActionCounts total;
  ActionCountsByName by_rule;
  ActionCountsByName by_user;
  ActionCountsByName by_day;
  std::map<std::string, CountsByName, std::less<>> rejections;  // By user, then by rule.

  void add(const JobActions& job, std::size_t times);
};

// "12 submissions: 3 rejected, 1 warned, 0 audited, 4 rewritten".
std::string to_text(const ActionCounts& total);
std::string rule_table(const Summary& summary);
std::string day_table(const Summary& summary);
// The `most` users with the most rejections, then audit findings, then submissions.
std::string user_table(const Summary& summary, std::size_t most);
// The `most` users with the most rejections, and by which rules.
std::string rejection_table(const Summary& summary, const std::string& heading, std::size_t most);
nlohmann::json summary_json(const Summary& summary);
// What `report --json` prints. `replay --json` adds keys to it.
nlohmann::json report_json(const Summary& summary, const LineCounts& lines);

}  // namespace spolicy
