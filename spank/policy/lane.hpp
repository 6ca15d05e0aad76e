// The rewrites of one component, as they go for one choice of partition and QOS.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spank/policy/docket.hpp"
#include "spank/policy/edit.hpp"

namespace spolicy {

// One change that was made, and what led to it.
struct Step {
  const Rule* rule;
  Edit::Verb verb;
  std::optional<std::string> operand;
  OptionChange change;
};

struct Lane {
  Choice choice;
  Component component;
  std::vector<Step> steps;
};

// Runs one rewrite, and adds what it has to say to the docket.
void run_rewrite(Docket& docket, Inquiry& inquiry, std::size_t index, const Rule& rule, Lane& lane);

}  // namespace spolicy
