// A rewrite neither overrides what the user chose, nor picks one end of a range for them.
#include <fmt/core.h>

#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

using ::testing::HasSubstr;

std::string option_after(const std::string& body, const std::string& options,
                         std::string_view name) {
  Trial trial(one_rule(body));
  EXPECT_TRUE(trial.accepts(options)) << trial.printed();
  return trial.option(name);
}

TEST(Defaults, AreLeftOutWhereSlurmWouldIgnoreTheUsersOption) {
  const std::string threads = "default.--threads-per-core = 1";
  EXPECT_EQ(option_after(threads, "--hint=multithread", "threads-per-core"), "-");
  EXPECT_EQ(option_after(threads, "-B 1:2:2", "threads-per-core"), "-");
  EXPECT_EQ(option_after(threads, "-B 1:2", "threads-per-core"), "1");
  EXPECT_EQ(option_after("default.--ntasks-per-core = 1", "--hint=multithread", "ntasks-per-core"),
            "-");
  EXPECT_EQ(
      option_after("default.--extra-node-info = '1:1'", "--cores-per-socket=4", "extra-node-info"),
      "-");
  EXPECT_EQ(option_after("default.--nodelist = 'a'", "-F hosts", "nodelist"), "-");
  EXPECT_EQ(option_after("default.--gpu-bind = 'closest'", "--tres-bind=gres/gpu:none", "gpu-bind"),
            "-");
}

TEST(Defaults, AreLeftOutWhereEveryStepWouldBeRefused) {
  EXPECT_EQ(option_after("default.--cpus-per-task = 2", "-G1 --ntasks-per-gpu=2", "cpus-per-task"),
            "-");
  EXPECT_EQ(option_after("default.--cpus-per-task = 2", "-G1", "cpus-per-task"), "2");
}

TEST(ARangeOfNodes, GetsFromLuaWhatItGetsFromTwoRulesWithWhen) {
  struct Case {
    std::string verb, option, wide, small, given;
  };
  for (const auto& [verb, option, wide, small, given] : std::vector<Case>{
           {"default", "qos", "'wide'", "'small'", ""},
           {"set", "qos", "'wide'", "'small'", "-q mine"},
           {"set", "qos", "'wide'", "'small'", "-q wide"},
           {"set", "qos", "'wide'", "'small'", "-q small"},
           {"cap", "time", "60", "30", "-t 90"},
           {"cap", "time", "60", "30", "-t 45"},
           {"cap", "time", "30", "60", "-t 90"},
           {"add", "constraint", "'ib'", "'fast'", "-C el9"},
       }) {
    const std::string edit = fmt::format("{}.--{} = ", verb, option);
    const std::string if_wide =
        fmt::format("[[rule]]\nname = 'w'\nwhen.nodes.min = 2\n{}{}\n", edit, wide);
    const std::string if_small =
        fmt::format("[[rule]]\nname = 's'\nwhen.nodes = 1\n{}{}\n", edit, small);
    Trial with_when(verb == "set" ? if_small + if_wide : if_wide + if_small);
    const std::string lua =
        fmt::format(R"({}{{ lua = "job.nodes > 1 and {} or {}" }})", edit, wide, small);
    for (const std::string nodes : {"-N1 ", "-N1-4 ", "-N2-4 "}) {
      EXPECT_EQ(option_after(lua, nodes + given, option),
                with_when.run(fmt::format("sbatch {}{}", nodes, given)).option(option))
          << lua << " with " << nodes << given;
    }
  }
}

TEST(ARangeOfNodes, FillsATemplateAtItsHighEnd) {
  EXPECT_EQ(option_after("default.--comment = 'n{nodes}'", "-N1-4", "comment"), "n4");
  EXPECT_EQ(option_after("when.nodes = 1\ndefault.--comment = 'n{nodes}'", "-N1-4", "comment"),
            "n1");
}

TEST(ARangeOfNodes, GetsAValueThatOnlyOneEndHas) {
  EXPECT_EQ(option_after("set.--qos = { lua = \"job.nodes == 1 and 'a'\" }", "-N1-4", "qos"), "a");
  EXPECT_EQ(option_after("set.--qos = { lua = \"job.nodes == 4 and 'b'\" }", "-N1-4", "qos"), "b");
}

TEST(ARangeOfNodes, IsRewrittenOnce) {
  EXPECT_EQ(option_after("cap.--time = { lua = 'job.time / 2' }", "-N1-4 -t60", "time"), "30");
  Trial trial(one_rule("default.--qos = 'q{nodes}'\nlevel = 'warn'"));
  EXPECT_EQ(trial.run("sbatch -N1-4").decision.rewrites.size(), 1U);
  EXPECT_THAT(trial.printed(), HasSubstr("--qos is set to \"q4\""));
}

std::string warnings_of_rewrite(const std::string& body) {
  const Policy policy = policy_of(one_rule(body));
  EXPECT_TRUE(policy.errors.empty()) << body;
  std::string text;
  for (const Diagnostic& each : policy_warnings(policy, trial_release)) text += to_text(each);
  return text;
}

TEST(ASilentRewrite, GetsAWarningIfItChangesWhatUsersAskedFor) {
  EXPECT_THAT(warnings_of_rewrite("cap.--cpus-per-task = 2"),
              HasSubstr("silent rewrite of --cpus-per-task lowers what users asked for"));
  EXPECT_THAT(warnings_of_rewrite("unset = ['--exclusive']"), HasSubstr("--exclusive drops"));
  EXPECT_THAT(warnings_of_rewrite("set.--qos = 'low'"), HasSubstr("--qos replaces"));
  EXPECT_THAT(warnings_of_rewrite("set.--no-requeue = true"), HasSubstr("replaces"));
  EXPECT_THAT(warnings_of_rewrite("unless.--mem = true\nset.--mem = '1G'"), HasSubstr("replaces"));
}

TEST(ASilentRewrite, GetsNoWarningOtherwise) {
  for (const std::string body :
       {"cap.--time = 2\nmessage = 'm'", "cap.--time = 2\nlevel = 'warn'",
        "cap.--time = 2\nlevel = 'audit'", "default.--ntasks = 2", "add.--constraint = 'a'",
        "unless.--qos = true\nset.--qos = 'low'", "when.--qos = false\nset.--qos = 'low'",
        "set.--mem-per-cpu = '{mem_per_cpu}'", "set.--contiguous = true"}) {
    EXPECT_EQ(warnings_of_rewrite(body), "") << body;
  }
}

}  // namespace
}  // namespace spolicy
