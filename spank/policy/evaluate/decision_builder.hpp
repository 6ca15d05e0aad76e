// Collects a Decision as the rules run.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "spank/policy/facts/maybe_known.hpp"
#include "spank/policy/model/decision.hpp"

namespace spolicy {

class DecisionBuilder {
 public:
  DecisionBuilder(const Policy& policy, const Submission& submission);

  void note_outcome(std::size_t rule, Outcome outcome) {
    decision.outcomes[rule] = std::max(decision.outcomes[rule], outcome);
  }
  void note_outcome(const Rule& rule, Outcome outcome) {
    if (rule.index) note_outcome(*rule.index, outcome);
  }
  // For a rule whose result stays unknown: it has a fault, or else it is unjudged.
  void note_unknown(const Rule& rule, const UnknownCause& cause);
  // Keeps a fault once, however many components meet it.
  void add_fault(const Rule& rule, Diagnostic fault);
  // Keeps a finding once, however many partitions lead to it.
  void add_finding(Finding finding);
  // With the findings in the order of their rules.
  Decision finish() &&;

  Decision decision;

 private:
  const Policy& policy_;
  std::set<std::string> faults_seen_;
  // From its rule, component, message and line to a finding's index.
  std::map<std::tuple<std::string, std::size_t, std::string, std::size_t>, std::size_t>
      findings_seen_;
};

}  // namespace spolicy
