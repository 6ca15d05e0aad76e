// Runs a rewrite on one variant of a component, that is, for one of its partitions and QOS.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spank/policy/evaluate/decision_builder.hpp"
#include "spank/policy/facts/job.hpp"
#include "spank/policy/rewrite/edit.hpp"

namespace spolicy {

// One change that was made, with the rule and the edit that made it.
struct AppliedEdit {
  const Rule* rule;
  Edit::Verb verb;
  std::optional<std::string> operand;
  OptionChange change;
};

struct RewriteBranch {
  JobVariant variant;
  Component component;
  std::vector<AppliedEdit> edits;
};

// Changes the branch, and gives the rule's outcome and findings to the builder.
// If it changes the component, it gives what that was before.
std::optional<Component> run_rewrite(DecisionBuilder& builder, Evaluation& evaluation,
                                     std::size_t index, const Rule& rule, RewriteBranch& branch);

}  // namespace spolicy
