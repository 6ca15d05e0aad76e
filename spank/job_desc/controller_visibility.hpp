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
#include "spank/policy/rewrite/open_caps.hpp"

namespace spolicy {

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
  enum class Fields : std::uint8_t { needed, all };
  explicit ControllerVisibility(const Policy& policy, Fields fields = Fields::needed);

  [[nodiscard]] const Policy& policy() const { return policy_; }
  [[nodiscard]] bool audits() const { return audits_; }
  // The fields that the policy needs.
  [[nodiscard]] const std::vector<const OptionField*>& fields() const { return fields_; }
  // "site-NAME", for each of the policy's options.
  [[nodiscard]] const std::vector<std::string>& site_options() const { return site_options_; }

  // Whether it can run the rule. It runs a rewrite even where it writes none into a job, to judge
  // an update and the plugin's mark.
  [[nodiscard]] bool runs(const Rule& rule) const { return !rule.index || runs_[*rule.index]; }
  [[nodiscard]] bool writes_rewrites() const {
    return policy_.settings.rewrite_in_controller && !edited_.empty();
  }
  // Whether a rewrite names the option.
  [[nodiscard]] bool edits(std::string_view option) const { return edited_.contains(option); }

  // Whether a rewrite that the controller cannot always repeat may change the option. It must then
  // take the plugin's word for what was typed.
  [[nodiscard]] bool trusts_mark_for(std::string_view option) const {
    return unconfirmed_.contains(option);
  }
  // Whether a check or an exemption reads what the user gave for an option that is rewritten.
  [[nodiscard]] bool checks_need_mark() const { return checks_need_mark_; }

  [[nodiscard]] bool knows(const Fact& fact, const UncertainFields& uncertain) const;

  // Why the controller never runs this rule. It completes "NAME is client-only: ".
  [[nodiscard]] std::optional<std::string> why_client_only(const Rule& rule) const;
  // Why the controller runs this rule, but must pass some jobs without judging them by it.
  [[nodiscard]] std::optional<std::string> why_partly_judged(const Rule& rule) const;
  // How a user gets round the rule even under must_hold.
  [[nodiscard]] std::optional<std::string> way_round(const Rule& rule) const;
  // Whether this is a client-only exemption from a check that the controller runs. The controller
  // cannot tell whom it exempts, so it waives that check for every job that may be exempt.
  [[nodiscard]] bool waives_checks(const Rule& rule) const;

 private:
  [[nodiscard]] std::optional<std::string_view> why_never_visible(const Fact& fact) const;
  [[nodiscard]] std::optional<std::string> why_never_runs(const Rule& rule) const;
  [[nodiscard]] std::optional<std::string> why_not_always_seen(const Rule& rule) const;
  [[nodiscard]] std::optional<std::string> why_doubt_passes(const Rule& rule) const;
  [[nodiscard]] std::optional<std::string> why_facts_are_hidden(const Rule& rule) const;

  const Policy& policy_;
  bool audits_;
  bool checks_need_mark_ = false;
  std::set<std::string_view> edited_;
  std::set<std::string_view> unconfirmed_;
  std::vector<const OptionField*> fields_;
  std::vector<std::string> site_options_;
  std::vector<bool> runs_;                     // Of each rule.
  mutable std::optional<OpenCaps> open_caps_;  // Only why_partly_judged() needs it.
};

}  // namespace spolicy
