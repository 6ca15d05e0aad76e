// Collects a Decision as the rules run, and knows the exemptions.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

class DecisionBuilder {
 public:
  explicit DecisionBuilder(const Policy& policy);

  void reach(const Rule& rule, Outcome outcome);
  // For a gap that cannot be closed: a fault in the rule, or a rule left unjudged.
  void give_up(const Rule& rule, const Gap& gap);
  // Keeps a fault once, however many components meet it.
  void add_fault(const Rule& rule, Diagnostic fault);
  // Keeps a finding once, however many partitions lead to it.
  void add_finding(Finding finding);

  // Whether an exemption lifts `rule` for this job.
  MaybeBool is_exempt(Job& job, const Rule& rule);

  Decision decision;

 private:
  const Policy& policy_;
  std::vector<const Rule*> exemptions_;
  std::set<std::string> seen_;
};

}  // namespace spolicy
