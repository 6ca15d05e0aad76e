#include "spank/cli/check/check.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/cli/check/cluster_warnings.hpp"
#include "spank/cli/check/destination.hpp"
#include "spank/cli/check/exemptions.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/host/slurm/controller_checks.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/host/system/process.hpp"
#include "spank/job_desc/controller_visibility.hpp"
#include "spank/policy/messages/messages.hpp"
#include "spank/policy/model/printable.hpp"
#include "spank/policy/testing/run_test.hpp"
#include "spank/policy/testing/try_lua.hpp"

namespace spolicy {
namespace {

void run_tests(const Policy& policy, PolicyCache& cache, AnswerSource* cluster,
               CheckResult& result) {
  std::vector<bool> fired(policy.rules.size());
  for (const auto& test : policy.tests) {
    const TestResult run = run_test(policy, cache, test, built_for, cluster);
    ++result.tests;
    if (!run.failures.empty()) ++result.failed_tests;
    result.test_failures.insert(result.test_failures.end(), run.failures.begin(),
                                run.failures.end());
    for (std::size_t i = 0; i < run.outcomes.size(); ++i) {
      if (run.outcomes[i] == Outcome::fired) fired[i] = true;
    }
  }
  for (std::size_t i = 0; i < fired.size(); ++i) {
    if (!fired[i]) result.unexercised.push_back(policy.rules[i].name);
  }
}

void check_rules_that_must_hold(const Policy& policy, CheckResult& result) {
  if (std::ranges::none_of(policy.rules, &Rule::must_hold)) return;
  const ControllerVisibility visibility(policy);
  for (const Rule& rule : policy.rules) {
    const auto way_round = rule.must_hold ? visibility.way_round(rule) : std::nullopt;
    if (!way_round) continue;
    result.errors.push_back(
        {rule.where, "this rule must hold, and a user can get round it: " + *way_round,
         "Base it on what the controller sees, or remove must_hold.", rule.name});
  }
}

std::string rule_list(std::string text, const std::vector<RuleAndReason>& rules) {
  if (rules.empty()) return {};
  for (const auto& [rule, reason] : rules) {
    text += fmt::format("  {}: {}\n", printable(rule), printable(reason));
  }
  return text;
}

Json diagnostics_json(const std::vector<Diagnostic>& diagnostics) {
  auto list = Json::array();
  for (const auto& [where, message, hint, rule, blame] : diagnostics) {
    Json json{{"message", message}, {"hint", hint}};
    if (!rule.empty()) json["rule"] = rule;
    if (where.file) json["file"] = where.file->path;
    if (where.line > 0) json.update(Json{{"line", where.line}, {"column", where.column}});
    list.push_back(std::move(json));
  }
  return list;
}

}  // namespace

CheckResult check_policy(const Policy& policy, std::string path, NamedSnapshot* snapshot) {
  PolicyCache cache;
  const auto gate_runs = rules_of_controller(policy, [] { return GateState::on; });
  CheckResult result{.path = std::move(path),
                     .rules = policy.rules.size(),
                     .errors = policy.errors,
                     .warnings = policy_warnings(policy, cache, built_for, gate_runs)};
  for (auto& each : exemption_warnings(policy, cache, policy.tests))
    result.warnings.push_back(std::move(each));
  for (auto& error : deferred_errors(policy, cache)) result.errors.push_back(std::move(error));
  if (result.errors.empty()) {
    auto [errors, warnings] = try_lua_on_ordinary_jobs(policy, cache, built_for);
    result.errors = std::move(errors);
    result.warnings.insert(result.warnings.end(), warnings.begin(), warnings.end());
  }
  if (snapshot != nullptr) {
    const auto cluster = [snapshot]() -> Cluster& { return snapshot->records(); };
    for (auto& each : cluster_warnings(policy, cluster)) result.warnings.push_back(std::move(each));
  }
  // A rule with an error is left out of the policy, which would make correct tests fail.
  if (result.errors.empty()) run_tests(policy, cache, snapshot, result);
  check_rules_that_must_hold(policy, result);
  return result;
}

void check_for_controller(const Policy& policy, CheckResult& result) {
  const ControllerVisibility visibility(policy);
  result.client_only.emplace();
  for (const auto& rule : policy.rules) {
    const auto reason = visibility.why_client_only(rule);
    if (const auto gap = visibility.why_partly_judged(rule)) {
      result.partly_judged.push_back({rule.name, *gap});
    } else if (!reason && policy.settings.mode != Mode::enforce) {
      result.partly_judged.push_back(
          {rule.name, "site.mode is not \"enforce\", so it stops no job"});
    }
    if (!reason) continue;
    result.client_only->push_back({rule.name, *reason});
    if (!visibility.waives_checks(rule)) continue;
    result.errors.push_back(
        {.where = rule.where,
         .message = "the controller cannot tell whom this exempts: " + *reason,
         .hint =
             "It waives the checks for every job that may be exempt. Base the exemption on what "
             "the controller knows, such as user or groups.",
         .rule = rule.name});
  }
}

std::string check_summary(const CheckResult& result) {
  std::vector<std::string> parts{result.errors.empty() ? counted(result.rules, "rule")
                                                       : counted(result.errors.size(), "error")};
  if (result.failed_tests > 0) {
    parts.push_back(
        fmt::format("{} of {} failed", result.failed_tests, counted(result.tests, "test")));
  } else if (result.tests > 0) {
    parts.push_back(counted(result.tests, "test") + " passed");
  } else {
    parts.emplace_back(result.errors.empty() ? "no tests" : "tests not run");
  }
  if (!result.warnings.empty()) parts.push_back(counted(result.warnings.size(), "warning"));
  return join(parts, ", ");
}

std::string to_text(const CheckResult& result, bool colour) {
  std::string text;
  for (const auto& each : result.warnings) text += render_diagnostic(each, "warning", colour);
  for (const auto& each : result.errors) text += render_diagnostic(each, "error", colour);
  for (const auto& each : result.test_failures) text += render_diagnostic(each, "error", colour);
  if (!result.unexercised.empty()) {
    text += fmt::format("No test exercises: {}\n", printable(join(result.unexercised, ", ")));
  }
  if (result.client_only) {
    const std::string gaps =
        rule_list("The controller does not run these rules:\n", *result.client_only) +
        rule_list("The controller cannot judge every job by these rules:\n", result.partly_judged);
    text += gaps.empty() && result.errors.empty() ? "The controller enforces every rule.\n" : gaps;
  }
  return text + fmt::format("{} is {}: {}\n", printable(result.path),
                            result.sound() ? "sound" : "unsound", check_summary(result));
}

Json check_json(const CheckResult& result) {
  Json json{{"policy", result.path},
            {"sound", result.sound()},
            {"rules", result.rules},
            {"tests", result.tests},
            {"failed_tests", result.failed_tests},
            {"errors", diagnostics_json(result.errors)},
            {"test_failures", diagnostics_json(result.test_failures)},
            {"warnings", diagnostics_json(result.warnings)},
            {"unexercised", result.unexercised}};
  if (result.client_only) {
    auto& rules = json["client_only"] = Json::object();
    for (const auto& [rule, reason] : *result.client_only) rules[rule] = reason;
    auto& partly = json["partly_judged"] = Json::object();
    for (const auto& [rule, reason] : result.partly_judged) partly[rule] = reason;
  }
  return json;
}

ExitStatus run_check(const Arguments& arguments) {
  const auto& operands = arguments.operands;
  const std::string path =
      policy_path(operands.empty() ? std::nullopt : std::optional(operands.front()));
  // A folder holds its own list files, and so reads the same anywhere.
  std::optional<PolicyAtDestination> placed;
  if (arguments.has("as") && !std::filesystem::is_directory(path))
    placed.emplace(path, absolute_without_slash(*arguments.value("as")),
                   find_installation().policy());
  Policy in_place = placed ? Policy() : load_policy(path, WithTests::yes);
  Policy& policy = placed ? placed->policy : in_place;
  const auto own_snapshot = policy.settings.snapshot_path;
  const auto snapshot = use_named_snapshot(arguments, policy);
  CheckResult result = check_policy(policy, path, snapshot.get());
  policy.settings.snapshot_path = own_snapshot;  // The controller reads no other.
  if (arguments.has("controller")) check_for_controller(policy, result);
  if (placed) placed->finish(result);
  result.is_strict = arguments.has("strict");
  write_output(arguments.has("json") ? json_line(check_json(result))
                                     : to_text(result, wants_colour(STDOUT_FILENO)));
  return result.sound() ? ExitStatus::success : ExitStatus::failure;
}

}  // namespace spolicy
