// The rewrites of one component, as they go for one choice of partition and QOS.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spank/policy/evaluate/decision_builder.hpp"
#include "spank/policy/rewrite/edit.hpp"

namespace spolicy {

// One change that was made, and what led to it.
struct AppliedEdit {
  const Rule* rule;
  Edit::Verb verb;
  std::optional<std::string> operand;
  OptionChange change;
};

struct RewriteBranch {
  JobVariant choice;
  Component component;
  std::vector<AppliedEdit> steps;
};

// Runs one rewrite, and adds what it has to say to the builder.
void run_rewrite(DecisionBuilder& builder, Evaluation& evaluation, std::size_t index,
                 const Rule& rule, RewriteBranch& lane);

}  // namespace spolicy
