#include <gmock/gmock.h>

#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

std::string named_rule(const std::string& name, const std::string& body) {
  return "[[rule]]\nname = '" + name + "'\n" + body + "\n";
}

TEST(FirstFit, JudgesTheJobAsTheLaterRewritesLeaveIt) {
  Trial trial(one_rule("default.--partition = { first_fit = ['a', 'b', 'c'] }") +
                  named_rule("time", "when.partition = 'b'\ndefault.--time = 5") +
                  named_rule("needs", "require.time = true"),
              {{"partition_info.a.can_run", false}});
  EXPECT_EQ(trial.run("sbatch").option("partition"), "b");
  EXPECT_EQ(trial.run("sbatch -t 9").option("partition"), "b");
  EXPECT_EQ(trial.run("sbatch -p c -t 9").option("partition"), "c");
  EXPECT_EQ(trial.decision.rewrites.size(), 0);
}

TEST(FirstFit, LeavesAJobAloneThatNoneTakes) {
  Trial trial(one_rule("set.--qos = { first_fit = '{user_qos}' }") +
                  named_rule("no", "forbid.qos = ['a', 'b']"),
              {{"user_qos", List{"a", "b"}}});
  EXPECT_TRUE(trial.accepts("-q c"));
  EXPECT_EQ(trial.option("qos"), "c");
}

TEST(FirstFit, AWarningOrAnExemptCheckDoesNotCount) {
  Trial trial(one_rule("default.--partition = { first_fit = ['a', 'b'] }") +
              named_rule("warns", "forbid.partition = 'a'\nlevel = 'warn'") +
              named_rule("refuses", "forbid.partition = 'a'") +
              named_rule("lifts", "when.qos = 'x'\nexempt = true"));
  EXPECT_EQ(trial.run("sbatch").option("partition"), "b");
  EXPECT_EQ(trial.run("sbatch -q x").option("partition"), "a");
}

TEST(FirstFit, AsksNothingForAJobThatTheRuleIsNotFor) {
  Trial trial(one_rule("when.user = 'ada'\ndefault.--partition = { first_fit = ['a'] }"));
  EXPECT_EQ(trial.run("sbatch").asked, std::vector{Question::user});
}

TEST(FirstFit, ManyOfThemEndInAFault) {
  std::string policy = named_rule("never", "message = 'no'");
  for (int rule = 0; rule < 12; ++rule) {
    policy += named_rule("r" + std::to_string(rule), "set.--qos = { first_fit = ['a', 'b', 'c'] }");
  }
  EXPECT_THAT(Trial(policy).run("sbatch").faults(), testing::HasSubstr("more than 1000 trials"));
}

TEST(FirstFit, IsOnlyForAPartitionOrAQos) {
  for (const char* edit : {"default.--account", "add.--partition"}) {
    EXPECT_EQ(policy_of(one_rule(std::string(edit) + " = { first_fit = ['a'] }")).errors.size(), 1);
  }
}

}  // namespace
}  // namespace spolicy
