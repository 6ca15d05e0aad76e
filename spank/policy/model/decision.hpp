// What a policy makes of a submission, and the ways in which a gate can ask for that.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "parser/model/submission.hpp"
#include "spank/policy/model/policy.hpp"
#include "spank/policy/model/time_budget.hpp"

namespace spolicy {

enum class OnError : std::uint8_t { allow, reject };

// Which facts a Decision lists. It never lists a secret one. An audit line leaves out the site's
// own facts too, since a replay works them out again.
enum class FactReport : std::uint8_t { none, for_audit, without_lookups, all };

class PolicyCache;

// The defaults are the plugin's.
struct DecideOptions {
  // What earlier decisions under this policy have read and compiled. Unset: each starts afresh.
  PolicyCache* cache = nullptr;
  FactReport report = FactReport::none;
  // Which rules run. Unset: all.
  std::function<bool(const Rule&)> runs;
  // Which facts the gate can see. A rule that needs another is left unjudged. Unset: all.
  std::function<bool(const Fact&)> knows;
  // Which edits are made. Unset: all.
  std::function<bool(const Edit&)> makes_edit;
  // For the controller: a message that lists the allowed values makes no look-up or long search.
  bool quick_messages = false;
  // For a replay, which only counts: a finding's message need be no more than the name of its fact.
  bool only_counts = false;
  // For the controller, which checks the job once it has written the rewrites into it.
  bool only_rewrites = false;
  // For a job that is decided several times. Unset: each decision has a command's limit.
  TimeBudget* lua_time = nullptr;
  // For all the work on one request. Only the controller's gate sets it.
  TimeBudget* request_time = nullptr;
  // For all the work on a candidate for a fix, site.lua included. Its decision is void if this
  // runs out.
  TimeBudget* candidate_time = nullptr;
  // For fitting the job to the cluster. can_run is true if this runs out. Unset: no limit.
  TimeBudget* fit_time = nullptr;
  // Gives the contents of sbatch's --export-file. Unset: it is taken to be empty.
  std::function<std::string(const std::string& name)> read_export_file;
  // Overrides site.mode, to learn what the rules will do once they are enforced.
  std::optional<Mode> mode;
  // Whether the controller's gate judges a rule later. Only a command sets it. Where the user's
  // default account or QOS is unknown, such a rule is left to the controller. Any other rule takes
  // the default as absent, since it would otherwise hold nowhere.
  std::function<bool(const Rule&)> controller_judges;

  // No later gate judges the job, so doubt and the job's own faults may refuse it.
  [[nodiscard]] bool in_controller() const { return request_time != nullptr; }
};

// An entry of a rule that gives a finding, with the job as it is.
struct FailedEntry {
  const Entry* entry = nullptr;  // Null for Lua.
  const LuaExpression* lua = nullptr;
  bool must_hold = true;  // False in `forbid`, and in the `when` of a rule with only a message.
  // Why it does not hold or, where it must not hold, the value for which it does.
  std::optional<Mismatch> mismatch;
};

struct Finding {
  std::string rule;
  Level level = Level::reject;
  std::size_t component = 0;
  std::string message;  // It holds the user's text unescaped, so whoever prints it must escape it.
  std::string hint;
  std::optional<Origin> origin;
  std::vector<FailedEntry> failed;
  // Changes to the user's options that were tried, and remove it. Only add_fixes() sets them.
  std::vector<OptionChange> fix;
};

struct Rewrite {
  std::string rule;
  std::size_t component = 0;
  std::string option;  // A target: see variable_named().
  Change change = Change::set;
  std::optional<std::string> value;  // The option's whole new text; none for a flag.
  bool applied = true;               // False at level audit.
  bool is_default = false;
};

// What became of a rule. If that differs between components or partitions, the last of these wins.
enum class Outcome : std::uint8_t {
  not_run,
  not_applicable,
  exempted,
  passed,  // A check that held, or a rewrite with nothing to change.
  unjudged,
  left_to_controller,  // Unjudged here, and the controller's gate may refuse the job for it.
  fired,  // A check that failed, a rewrite that changed something, or an exemption that holds.
  faulted,
};

// Whether the user is in each of some groups.
using Memberships = std::map<std::string, bool, std::less<>>;

struct Decision {
  std::vector<Finding> findings;
  std::vector<Rewrite> rewrites;
  // The policy's own errors, and faults met while deciding.
  std::vector<Diagnostic> faults;
  // How many of them are in a rule that only warns, or are the job's to answer for.
  std::size_t faults_outside_on_error = 0;
  std::vector<Component> components;  // After the rewrites.
  std::vector<FactValues> facts;      // Of each component, after the rewrites.
  // Of each component: the facts that the Site is known not to have, such as a default time.
  std::vector<std::vector<const FactRow*>> absent_facts;
  Memberships member_of;          // Listed with the facts: the groups that rules asked for by name.
  std::vector<Outcome> outcomes;  // Of each of Policy::rules.
  // From add_fixes(): the words of a command that no rule refuses.
  std::vector<std::string> corrected_command;
};

inline bool refuses_for_faults(const Decision& decision, OnError on_error) {
  return on_error == OnError::reject && decision.faults.size() > decision.faults_outside_on_error;
}

inline bool refuses(const Decision& decision, OnError on_error) {
  return refuses_for_faults(decision, on_error) ||
         std::ranges::find(decision.findings, Level::reject, &Finding::level) !=
             decision.findings.end();
}

}  // namespace spolicy
