// Runs a policy's [[test]] cases.
#pragma once

#include <optional>
#include <vector>

#include "spank/policy/decide.hpp"

namespace spolicy {

struct TestResult {
  std::vector<Diagnostic> failures;  // None if it passed.
  std::vector<Outcome> outcomes;     // Of each of Policy::rules; empty if Slurm refuses the line.
  std::optional<Diagnostic> warning;
};

TestResult run_test(const Policy& policy, const TestCase& test, Release release);

}  // namespace spolicy
