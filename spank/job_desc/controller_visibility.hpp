// Which rules of a policy the controller can enforce, and which facts it can see. It has only a
// job's description, and not the command line, the script's text or the user's environment.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "spank/job_desc/field_table.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// A regular expression may take quadratic time, and it runs under slurmctld's locks. No path is
// longer than this.
inline constexpr std::size_t longest_text_for_regex = 4096;

// What the controller cannot tell from one job's description.
struct UncertainFields {
  std::vector<std::string_view> typed;    // Options that the user may not have typed like this.
  std::vector<std::string_view> options;  // Options whose value is not known either.
  std::vector<Ambiguity> ambiguities;     // Each hides some rows of the table of facts.
};

// Whether the controller can make the edit to a batch job, or to an interactive one.
bool controller_can_make(const Edit& edit, bool is_batch);

// It is worked out once for a policy, which must outlive it.
class ControllerVisibility {
 public:
  explicit ControllerVisibility(const Policy& policy);

  [[nodiscard]] const Policy& policy() const { return policy_; }
  [[nodiscard]] bool audits() const { return audits_; }
  // The fields that the policy needs.
  [[nodiscard]] const std::vector<const OptionField*>& fields() const { return fields_; }
  // "site-NAME", for each of the policy's options.
  [[nodiscard]] const std::vector<std::string>& site_options() const { return site_options_; }

  // Whether it runs the rule at all, and whether it does so when it checks a job.
  [[nodiscard]] bool ever_runs(const Rule& rule) const { return !rule.index || runs_[*rule.index]; }
  [[nodiscard]] bool runs(const Rule& rule) const {
    return rule.kind != Rule::Kind::rewrite && ever_runs(rule);
  }
  [[nodiscard]] bool runs_rewrites() const { return runs_rewrites_; }
  // Whether a rewrite names the option.
  [[nodiscard]] bool edits(std::string_view option) const { return edited_.contains(option); }

  // A rewrite sees what the user gave. A check sees the job only after the rewrites.
  enum class Stage : std::uint8_t { rewrites, checks };
  [[nodiscard]] bool knows(const Fact& fact, const UncertainFields& uncertain,
                           Stage stage = Stage::checks) const;

  // Why the controller never runs this rule. It completes "NAME is client-only: ".
  [[nodiscard]] std::optional<std::string> why_client_only(const Rule& rule) const;
  // Why the controller runs this rule, but must pass some jobs without judging them by it.
  [[nodiscard]] std::optional<std::string> why_partly_judged(const Rule& rule) const;
  // Whether this is a client-only exemption from a check that the controller runs. The controller
  // cannot tell whom it exempts, so it waives that check for every job that may be exempt.
  [[nodiscard]] bool waives_checks(const Rule& rule) const;

 private:
  [[nodiscard]] std::optional<std::string_view> why_never_visible(const Fact& fact,
                                                                  Stage stage) const;
  [[nodiscard]] std::optional<std::string> why_facts_are_hidden(const Rule& rule) const;

  const Policy& policy_;
  bool audits_;
  bool runs_rewrites_ = false;
  std::set<std::string_view> edited_;
  std::set<std::string_view> rewritten_;  // The options that a rewrite may add, drop or change.
  std::vector<const OptionField*> fields_;
  std::vector<std::string> site_options_;
  std::vector<bool> runs_;  // Of each rule.
};

}  // namespace spolicy
