// Runs a policy's [[test]] cases.
#pragma once

#include <vector>

#include "spank/policy/decide.hpp"
#include "spank/policy/facts/policy_cache.hpp"

namespace spolicy {

struct TestResult {
  std::vector<Diagnostic> failures;  // None if it passed.
  std::vector<Outcome> outcomes;     // Of each of Policy::rules; empty if Slurm refuses the line.
};

// `cluster` answers what the test does not state about the cluster. It may be null.
TestResult run_test(const Policy& policy, PolicyCache& cache, const TestCase& test, Release release,
                    AnswerSource* cluster = nullptr);

}  // namespace spolicy
