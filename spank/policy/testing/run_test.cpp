#include "spank/policy/testing/run_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "parser/read.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/evaluate/match.hpp"
#include "spank/policy/facts/stated_site.hpp"
#include "spank/policy/fixes/add_fixes.hpp"
#include "spank/policy/lua/sandbox.hpp"
#include "spank/policy/messages/phrases.hpp"
#include "spank/policy/rewrite/drop_exclusive.hpp"
#include "spank/policy/shell_words.hpp"

namespace spolicy {
namespace {

bool is_assignment(std::string_view word) {
  const auto end =
      word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
  return end != 0 && end != std::string_view::npos && word[end] == '=';
}

std::variant<Invocation, Failure> invocation_of(const Policy& policy, std::string_view run,
                                                Release release) {
  const auto split_run = shell_words(run);
  if (const auto* failure = std::get_if<Failure>(&split_run)) return *failure;
  const List& words = std::get<List>(split_run);
  const auto program = std::find_if_not(words.begin(), words.end(), is_assignment);
  const auto command = program != words.end() ? command_named(*program) : std::nullopt;
  if (!command) return Failure{"the command must be sbatch, salloc or srun"};
  Invocation invocation{
      *command, release, {program, words.end()}, {{words.begin(), program}}, site_options(policy)};
  // Only the plugin that owns such an option knows whether it takes a value. So a test must write
  // the value as --name=value.
  for (const auto& name : policy.settings.foreign_options) {
    invocation.extra_options.push_back({name, Arity::optional});
  }
  return invocation;
}

FactValues facts_of_test(const TestCase& test, const Environment& environment) {
  FactValues facts = with_variables(test.facts, environment);
  facts.emplace("in_job", environment.get("SLURM_JOB_ID").has_value());
  return facts;
}

// In a folder, a file's tests must keep passing when another file is copied in beside it. So they
// run the rules of their own file and the rules that they name. A file of tests alone runs all.
std::function<bool(const Rule&)> rules_under_test(const Policy& policy, const TestCase& test) {
  const auto is_own = [&test](const Rule& rule) { return rule.where.file == test.where.file; };
  // The rules are in the order of their files, so two of them show whether all are in this one.
  if (std::ranges::none_of(policy.rules, is_own) ||
      (is_own(policy.rules.front()) && is_own(policy.rules.back()))) {
    return {};
  }
  return [&test, is_own](const Rule& rule) {
    const auto names = [&rule](const List& list) {
      return std::find(list.begin(), list.end(), rule.name) != list.end();
    };
    return is_own(rule) || rule.kind == Rule::Kind::exemption || names(test.rejected_by) ||
           (test.warned_by && names(*test.warned_by));
  };
}

void compare_rules(const Decision& decision, Level level, const List& expected,
                   const TestCase& test, std::vector<Diagnostic>& failures) {
  const std::set<std::string> wanted(expected.begin(), expected.end());
  std::set<std::string> found;
  std::string surprise;
  for (const Finding& finding : decision.findings) {
    if (finding.level != level) continue;
    found.insert(finding.rule);
    if (!wanted.contains(finding.rule)) surprise = finding.rule + " says: " + finding.message;
  }
  if (found == wanted) return;
  const auto listed = [](const std::set<std::string>& names) {
    return names.empty() ? "no rule" : join(List(names.begin(), names.end()), ", ");
  };
  failures.push_back(
      {test.where,
       fmt::format("the job is {} by {}, and the test expects {}",
                   level == Level::reject ? "rejected" : "warned", listed(found), listed(wanted)),
       surprise});
}

void compare_texts(const Decision& decision, const TestCase& test,
                   std::vector<Diagnostic>& failures) {
  List said;
  for (const Finding& finding : decision.findings) {
    said.push_back(finding.message);
    if (!finding.hint.empty()) said.push_back(finding.hint);
  }
  for (const std::string& text : test.says) {
    if (std::ranges::any_of(said,
                            [&text](const std::string& each) { return has_part(each, text); }))
      continue;
    failures.push_back({test.where, fmt::format("no message or hint says {}", shown_value(text)),
                        said.empty() ? "" : "They say: " + join(said, " ")});
  }
}

void compare_facts(Evaluation& evaluation, const Decision& decision, const TestCase& test,
                   std::vector<Diagnostic>& failures) {
  const JobVariant whole_job;
  for (std::size_t index = 0; index < decision.components.size(); ++index) {
    Job job(evaluation, index, decision.components[index], whole_job);
    for (const Entry& entry : test.gets) {
      if (is_true(evaluation.resolve([&] { return holds(job, entry, MatchMode::condition); })))
        continue;
      const auto value = evaluation.resolve([&] { return job.read(entry.fact); }).value;
      failures.push_back(
          {entry.where, fmt::format("{} is {}, and the test expects that {}", entry.fact.name,
                                    value ? shown_value(*value) : "absent", describe(entry))});
    }
  }
}

// For a job step, this gives a Submission without components, to which no rule applies.
std::variant<Submission, Failure> submission_of(const Invocation& invocation,
                                                const TestCase& test) {
  ParseResult parsed = read_submission(invocation, [&test](const ScriptRequest&) -> ScriptText {
    return test.script.value_or("#!/bin/sh\ntrue\n");
  });
  if (const auto* refusal = std::get_if<Refusal>(&parsed)) {
    return Failure{"Slurm itself refuses this line: " + refusal->reason};
  }
  if (const auto* too_hard = std::get_if<TooHard>(&parsed)) return Failure{too_hard->reason};
  auto* job = std::get_if<Submission>(&parsed);
  return job != nullptr ? std::move(*job) : Submission{};
}

// The job with the options of the test's `update` laid over each component.
std::variant<Submission, Failure> updated(const Policy& policy, const TestCase& test,
                                          Submission job) {
  const auto prepared = invocation_of(policy, "sbatch " + *test.update, job.release);
  if (const auto* failure = std::get_if<Failure>(&prepared)) return *failure;
  const auto read = submission_of(std::get<Invocation>(prepared), {});
  if (const auto* failure = std::get_if<Failure>(&read)) return *failure;
  const auto& update = std::get<Submission>(read);
  if (update.components.size() != 1 || update.first_operand) {
    return Failure{"update takes options of sbatch, such as --partition=long"};
  }
  for (Component& component : job.components) {
    for (const GivenOption& given : update.components.front().options) {
      for (const auto& change : drop_exclusive_options(component, given.name)) {
        apply_change(component, change, {});
      }
      component.set({given.name, given.text, {.kind = Origin::Kind::job_description}});
    }
  }
  return job;
}

}  // namespace

TestResult run_test(const Policy& policy, PolicyCache& cache, const TestCase& test, Release release,
                    AnswerSource* cluster) {
  const auto failed = [&test](const Failure& failure) {
    return TestResult{{{test.where, failure.reason}}};
  };
  const auto prepared = invocation_of(policy, test.run, release);
  if (const auto* failure = std::get_if<Failure>(&prepared)) return failed(*failure);
  const auto& invocation = std::get<Invocation>(prepared);
  const auto submitted = submission_of(invocation, test);
  if (const auto* failure = std::get_if<Failure>(&submitted)) return failed(*failure);
  const auto& job = std::get<Submission>(submitted);
  const auto judged = test.update ? updated(policy, test, job) : submitted;
  if (const auto* failure = std::get_if<Failure>(&judged)) return failed(*failure);
  const auto& submission = std::get<Submission>(judged);

  Site site = stated_site(facts_of_test(test, invocation.environment), cluster);
  DecideOptions options{.cache = &cache};
  options.runs = rules_under_test(policy, test);
  options.mode = Mode::enforce;
  Decision decision = test.update ? decide_update(policy, job, submission, site, options)
                                  : decide(policy, submission, site, options);

  if (!test.says.empty() && !test.update)
    add_fixes(decision, {policy, invocation, submission, site, options});
  TestResult result{.outcomes = decision.outcomes};
  compare_texts(decision, test, result.failures);
  for (std::size_t at = policy.errors.size(); at < decision.faults.size(); ++at) {
    result.failures.push_back(decision.faults[at]);
  }
  compare_rules(decision, Level::reject, test.rejected_by, test, result.failures);
  if (test.warned_by) compare_rules(decision, Level::warn, *test.warned_by, test, result.failures);
  LuaSandbox lua(policy);
  Evaluation evaluation(policy, submission, site, options, lua);
  if (test.update) evaluation.command = update_command;
  compare_facts(evaluation, decision, test, result.failures);
  return result;
}

}  // namespace spolicy
