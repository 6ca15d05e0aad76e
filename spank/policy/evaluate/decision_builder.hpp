// Collects a Decision as the rules run.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "spank/policy/facts/job.hpp"
#include "spank/policy/model/decision.hpp"

namespace spolicy {

class DecisionBuilder {
 public:
  explicit DecisionBuilder(const Evaluation& evaluation);

  void note_outcome(std::size_t rule, Outcome outcome) {
    decision.outcomes[rule] = std::max(decision.outcomes[rule], outcome);
  }
  void note_outcome(const Rule& rule, Outcome outcome) {
    if (rule.index) note_outcome(*rule.index, outcome);
  }
  // For a rule whose result stays unknown: it has a fault, or else it is unjudged. It refuses the
  // job if that counts against it.
  void note_unknown(Job& job, const Rule& rule, const UnknownCause& cause);
  // Keeps a fault once, however many components meet it.
  void add_fault(const Rule& rule, Diagnostic fault);
  // Keeps a finding once, however many partitions lead to it.
  void add_finding(Finding finding);
  // Runs some of the rules. A job that passes a limit, of time or on its number of partitions,
  // stops them all, and that counts as a fault in the first of them.
  void run_stage(const std::function<bool(const Rule&)>& is_in_stage,
                 const std::function<void()>& run);
  // Whether the job, and not on_error, answers for the fault.
  [[nodiscard]] bool counts_against_job(const Diagnostic& fault) const {
    return fault.blame == Blame::job && evaluation_.options.in_controller();
  }
  // Throws RuleFault once the time for this request, or for this candidate for a fix, is used up.
  void check_time() const;
  // With the findings in the order of their rules.
  Decision finish() &&;

  Decision decision;

 private:
  [[nodiscard]] bool is_refused_for(const Rule& rule, const Diagnostic& fault) const;

  const Evaluation& evaluation_;
  std::set<std::string> faults_seen_;
  // From its rule, component, message and line to a finding's index.
  std::map<std::tuple<std::string, std::size_t, std::string, std::size_t>, std::size_t>
      findings_seen_;
};

}  // namespace spolicy
