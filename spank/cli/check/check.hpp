// `spolicy check`: validates a policy and runs its [[test]] cases.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "spank/cli/common/named_snapshot.hpp"
#include "spank/cli/common/subcommands.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

struct RuleAndReason {
  std::string rule;
  std::string reason;
};

struct CheckResult {
  std::string path;
  std::size_t rules = 0;
  std::size_t tests = 0;
  std::size_t failed_tests = 0;
  std::vector<Diagnostic> errors;
  std::vector<Diagnostic> test_failures;
  std::vector<Diagnostic> warnings;
  std::vector<std::string> unexercised;                   // Rules that fire in no test.
  std::optional<std::vector<RuleAndReason>> client_only;  // With --controller.
  std::vector<RuleAndReason> partly_judged;

  bool is_strict = false;  // A warning counts as an error.

  [[nodiscard]] bool sound() const {
    return errors.empty() && failed_tests == 0 && (!is_strict || warnings.empty());
  }
};

// With a snapshot, the tests see its cluster, and the policy's names are held against it.
CheckResult check_policy(const Policy& policy, std::string path, NamedSnapshot* snapshot = nullptr);
// Lists the rules that slurmctld does not run. It is an error if one of them exempts jobs from a
// check that slurmctld does run.
void check_for_controller(const Policy& policy, CheckResult& result);

// For example "3 rules, 2 tests passed, 1 warning".
std::string check_summary(const CheckResult& result);
std::string to_text(const CheckResult& result, bool colour);
nlohmann::json check_json(const CheckResult& result);

}  // namespace spolicy
