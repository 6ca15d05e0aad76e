// What the controller reads and judges under one policy, worked out once.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "spank/job_desc/field_table.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// No path is longer. A regular expression may take quadratic time, and the locks are held.
inline constexpr std::size_t longest_text_for_regex = 4096;

// What one job's description leaves in doubt.
struct UncertainFields {
  std::vector<std::string_view> typed;    // Options that the user may not have typed like this.
  std::vector<std::string_view> options;  // Options whose value is not known either.
  std::vector<std::string_view> facts;    // Rows of the table of facts.
};

class ControllerVisibility {
 public:
  explicit ControllerVisibility(const Policy& policy);

  [[nodiscard]] const Policy& policy() const { return policy_; }
  // Each field costs Slurm a search through a hundred names, so only these are read.
  [[nodiscard]] const std::vector<const OptionField*>& fields() const { return fields_; }
  // "site-NAME", for each of the policy's options.
  [[nodiscard]] const std::vector<std::string>& site_options() const { return site_options_; }
  [[nodiscard]] bool audits() const { return audits_; }

  [[nodiscard]] bool runs(const Rule& rule) const;
  [[nodiscard]] bool knows(const Fact& fact, const UncertainFields& doubts) const;

 private:
  const Policy& policy_;
  bool audits_;
  std::vector<std::string_view> rewritten_;
  std::vector<const OptionField*> fields_;
  std::vector<std::string> site_options_;
  std::vector<bool> runs_;        // Of each rule.
  std::vector<bool> known_rows_;  // Of each row of the table of facts.
};

}  // namespace spolicy
