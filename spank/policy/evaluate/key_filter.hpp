// Skips the rules whose keys show that they do nothing for a job.
#pragma once

#include <optional>
#include <vector>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

class KeyFilter {
 public:
  explicit KeyFilter(Job& job) : job_(job), masks_(job.evaluation.policy.facts.size()) {}

  // The rule's outcome, if its key decides it. The key never causes a look-up.
  std::optional<Outcome> outcome_of(const IndexedRule& rule) {
    if (!rule.key) return std::nullopt;
    std::optional<TextMask>& mask = masks_[rule.key->fact];
    if (!mask) {
      const auto& [value, unknown] = job_.read(job_.evaluation.policy.facts[rule.key->fact]);
      if (unknown != nullptr) return std::nullopt;
      mask = value ? text_mask(*value) : 0;
    }
    if ((*mask & rule.key->values) != 0) return std::nullopt;
    return rule.key->in_when ? Outcome::not_applicable : Outcome::passed;
  }

 private:
  Job& job_;
  std::vector<std::optional<TextMask>> masks_;  // By Fact::number.
};

}  // namespace spolicy
