// Runs a policy, given as text, on a command line, with a Site that counts its look-ups.
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

#include "parser/read.hpp"
#include "spank/policy/decide.hpp"
#include "spank/policy/facts/stated_site.hpp"
#include "spank/policy/fixes/add_fixes.hpp"
#include "spank/policy/load/load.hpp"
#include "spank/policy/messages/messages.hpp"
#include "spank/policy/shell_words.hpp"
#include "spank/policy/testing/run_test.hpp"

namespace spolicy {

inline constexpr Release trial_release{24, 11};

inline Policy policy_of(const std::string& toml, std::map<std::string, std::string> files = {}) {
  const FileReader read = [files = std::move(files)](const std::string& path) -> FileText {
    const auto found = files.find(path);
    if (found == files.end()) return Failure{"No such file or directory"};
    return found->second;
  };
  return parse_policy({{"p.toml", toml}}, trial_release, read, WithTests::yes);
}

// These three start with an empty cache.
inline std::vector<Diagnostic> deferred_errors(const Policy& policy) {
  PolicyCache cache;
  return deferred_errors(policy, cache);
}
inline std::vector<Diagnostic> policy_warnings(const Policy& policy, Release release) {
  PolicyCache cache;
  return policy_warnings(policy, cache, release);
}
inline TestResult run_test(const Policy& policy, const TestCase& test, Release release) {
  PolicyCache cache;
  return run_test(policy, cache, test, release);
}

// A policy of one rule, named "r".
inline std::string one_rule(const std::string& body) {
  return "[[rule]]\nname = 'r'\n" + body + "\n";
}

struct Trial : AnswerSource {
  explicit Trial(const std::string& toml, FactValues stated = {},
                 std::map<std::string, std::string> files = {})
      : policy(policy_of(toml, std::move(files))), facts(stated_site(std::move(stated))) {
    site.add(*this);
  }

  Answer ask(Question question, std::string_view key) override {
    asked.push_back(question);
    if (question == failing) return Failure{"the look-up failed"};
    return facts.ask(question, key);
  }

  [[nodiscard]] Invocation invocation_of(const std::string& line) const {
    const List words = std::get<List>(shell_words(line));
    return {command_named(words.front()).value(), trial_release, words, {}, site_options(policy)};
  }

  [[nodiscard]] Submission read(const std::string& line, const std::string& script = {}) const {
    return std::get<Submission>(read_submission(
        invocation_of(line), [&script](const ScriptRequest&) { return "#!/bin/sh\n" + script; }));
  }

  Trial& run(const std::string& line, const std::string& script = {}) {
    asked.clear();
    submission = read(line, script);
    decision = decide(policy, submission, site, options);
    return *this;
  }

  Trial& run_with_fixes(const std::string& line, const std::string& script = {}) {
    run(line, script);
    add_fixes(decision, {policy, invocation_of(line), submission, site, options, fix_time});
    return *this;
  }

  [[nodiscard]] List rules_at(Level level) const {
    List names;
    for (const Finding& finding : decision.findings) {
      if (finding.level == level) names.push_back(finding.rule);
    }
    return names;
  }

  // Whether sbatch with these options gets through, with no fault on the way.
  bool accepts(const std::string& arguments) {
    run("sbatch " + arguments);
    for (const Diagnostic& fault : decision.faults) ADD_FAILURE() << to_text(fault);
    return !refuses(decision, OnError::allow);
  }

  // The option's text after the rewrites, or "-" if it is not there.
  [[nodiscard]] std::string option(std::string_view name, std::size_t component = 0) const {
    const GivenOption* given = decision.components.at(component).find(name);
    return given == nullptr ? "-" : given->text.value_or("");
  }

  [[nodiscard]] std::string faults() const {
    std::string text;
    for (const Diagnostic& fault : decision.faults) text += to_text(fault) + "\n";
    return text;
  }

  [[nodiscard]] std::string printed(const Presentation& presentation = {"sbatch"}) const {
    return render_decision(decision, submission, policy, presentation);
  }

  Policy policy;
  Site facts;
  Site site;
  PolicyCache cache;
  DecideOptions options{.cache = &cache};
  TimeBudget* fix_time = nullptr;
  std::optional<Question> failing;
  std::vector<Question> asked;
  Submission submission;
  Decision decision;
};

}  // namespace spolicy
