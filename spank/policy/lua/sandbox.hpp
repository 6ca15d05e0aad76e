// Runs a policy's Lua expressions for one decision. They are limited in time, instructions and
// memory, can read nothing but the job, and leave nothing for the next decision.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

struct LuaFactsRead {
  std::map<std::string, Fact, std::less<>> by_name;
  std::map<const LuaExpression*, std::set<const Fact*>> by_expression;
};

// It costs nothing until an expression runs. A PolicyCache has one Lua state, so its sandboxes must
// be used one after another.
class LuaSandbox final : public LuaRunner {
 public:
  explicit LuaSandbox(const Policy& policy) : policy_(policy) {}

  // Gives a flag, text, a number rounded up, or unlimited Minutes for math.huge. It gives no value
  // for nil, or if the expression reads an absent fact and then fails on a nil.
  MaybeValue evaluate(Job& job, const LuaExpression& expression) override;
  // These give the error, if there is one. They also prepare the state for judging many jobs.
  std::optional<Diagnostic> verify_site_file(PolicyCache& cache);
  std::optional<Diagnostic> verify(const LuaExpression& expression, PolicyCache& cache);
  // The facts that the expression has read so far, also those whose names it computes.
  [[nodiscard]] std::vector<const Fact*> facts_read_by(const LuaExpression& expression) const;

 private:
  template <class Check>
  std::optional<Diagnostic> error_of(PolicyCache& cache, const Location& where, const Check& check);
  LuaRun& run_within(TimeBudget& budget, PolicyCache& cache);
  Diagnostic after_fault(Diagnostic fault, const Location& where);

  const Policy& policy_;
  std::shared_ptr<LuaRun> run_;
  bool needs_reset_ = true;
  LuaFactsRead facts_read_;
  std::set<std::string> defined_names_;  // The globals that verify() has found.
};

}  // namespace spolicy
