#include <algorithm>

#include "tests/fuzz/targets.hpp"

namespace spolicy::fuzz {
namespace {

constexpr std::string_view wide_policy = R"(
[option.project]
value = "CODE"
help = "project"
match = { glob = "??[0-9]*" }

[[rule]]
name = "rewrites"
default.--time = "1:00:00"
cap.--mem = "64G"
add.--constraint = "el9"
add.--licenses = "matlab:1"
set.--comment = "{job_name} on {nodes} for {user}"

[[rule]]
name = "sizes"
limit = { cpus = { max = 8 }, gpus = { max = 2 }, mem = { max = "8G" }, array_size = { max = 9 } }

[[rule]]
name = "spellings"
forbid = { untyped_gpus = true, --exclusive = true, features = "old", partition = "gpu" }

[[rule]]
name = "mistakes"
lint = true
)";

void expect_origins_within(const Submission& submission) {
  for (const Component& component : submission.components) {
    for (const GivenOption& given : component.options) {
      const std::size_t end = given.origin.start + given.origin.length;
      if (given.origin.kind == Origin::Kind::directive) {
        expect(submission.script && end <= submission.script->text.size(), "origin in the script");
      } else if (given.origin.kind == Origin::Kind::command_line) {
        expect(end <= submission.argv.size(), "origin in argv");
      }
      expect(component.find(given.name) == &given, "each option is there once");
    }
  }
}

void read_and_judge(Invocation invocation, const std::string& script) {
  static const Policy policy = policy_of(std::string(wide_policy), v26_05);
  expect(policy.errors.empty(), "the target's own policy is valid");
  invocation.extra_options = {{"site-project", Arity::required}, {"other", Arity::optional}};
  const ParseResult reading = read_with_script(invocation, script);
  if (const auto* submission = std::get_if<Submission>(&reading)) {
    expect(!submission->components.empty(), "a submission has a component");
    expect_origins_within(*submission);
    judge(policy, *submission);
  }
}

}  // namespace

// As in a shell, variables may come before the options.
void words(Input& input) {
  Invocation invocation{.command = any_command(input), .release = any_release(input)};
  const std::vector<std::string> typed = remaining_words(input);
  const auto first_option = std::find_if_not(
      typed.begin(), typed.end(), [](const std::string& word) { return word.starts_with('S'); });
  invocation.environment.entries.assign(typed.begin(), first_option);
  invocation.argv = {std::string(to_text(invocation.command))};
  invocation.argv.insert(invocation.argv.end(), first_option, typed.end());
  read_and_judge(invocation, "#!/bin/sh\n#SBATCH -t 5\ntrue\n");
}

void directives(Input& input) {
  const Invocation invocation{.release = any_release(input), .argv = {"sbatch", "job.sh"}};
  read_and_judge(invocation, input.ConsumeRemainingBytesAsString());
}

}  // namespace spolicy::fuzz
