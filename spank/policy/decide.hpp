// Holds a submission against a policy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "parser/model/submission.hpp"
#include "spank/policy/model/policy.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

enum class OnError : std::uint8_t { allow, reject };

// How many facts a Decision lists. Never `argv`, `script`, `script_args` or `env.*`.
enum class FactReport : std::uint8_t {
  none,
  without_lookups,  // Those that cost no further look-up.
  all,
};

// How one gate differs from the plugin, which takes the defaults.
struct DecideOptions {
  FactReport report = FactReport::none;
  // Which rules run here. Unset: all.
  std::function<bool(const Rule&)> runs;
  // Which facts this gate can tell. A rule that reaches another is unjudged. Unset: all.
  std::function<bool(const Fact&)> knows;
  // For `scontrol update`: the job as it stands, with as many components as the submission.
  // Then `command` is "update", and only the checks that read a changed fact count.
  const Submission* before = nullptr;
  // A regular expression on longer text than this is a fault in its rule.
  std::size_t longest_regex_text = std::size_t{1} << 22;
  // In place of site.mode, to learn what the rules will do once they are enforced.
  std::optional<Mode> mode;
};

struct Finding {
  std::string rule;
  Level level = Level::reject;
  std::size_t component = 0;
  std::string message;  // With users' text as it came; escaping is for whoever prints it.
  std::string hint;
  std::optional<Origin> origin;
};

struct Rewrite {
  std::string rule;
  std::size_t component = 0;
  std::string option;  // Without dashes.
  Change change = Change::set;
  std::optional<std::string> value;  // The option's whole new text; none for a flag.
  bool applied = true;               // False at level audit.
};

// What became of a rule. Across components and partitions, the later value here wins.
enum class Outcome : std::uint8_t {
  not_run,
  not_applicable,
  exempted,
  passed,  // A check that held, or a rewrite with nothing to change.
  unjudged,
  fired,  // A check that failed, a rewrite that changed something, an exemption that holds.
  faulted,
};

struct Decision {
  std::vector<Finding> findings;
  std::vector<Rewrite> rewrites;
  // The policy's own errors, and faults met while deciding.
  std::vector<Diagnostic> faults;
  std::vector<Component> components;  // After the rewrites.
  std::vector<FactValues> facts;      // Of each component, after the rewrites.
  std::vector<Outcome> outcomes;      // Of each of Policy::rules.
};

Decision decide(const Policy& policy, const Submission& submission, Site& site,
                const DecideOptions& gate = {});
bool refuses(const Decision& decision, OnError on_error);

}  // namespace spolicy
