#include <gmock/gmock.h>

#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

TEST(NodeCount, FollowsFromTheLargestNode) {
  Trial trial(one_rule("limit.nodes = { max = 2 }"), {{"largest_node.cpus", Count{16}}});
  EXPECT_TRUE(trial.accepts("-n 32"));
  EXPECT_FALSE(trial.accepts("-n 33"));
}

TEST(NodeCount, WithoutTheSizeItIsUnknownOnlyForARuleThatMustHold) {
  Trial trial(one_rule("limit.nodes = { max = 2 }") +
              "[[rule]]\nname = 'sure'\nlimit.nodes = { max = 2 }");
  trial.policy.rules.back().must_hold = true;
  trial.failing = Question::largest_cpus;
  EXPECT_EQ(trial.run("sbatch -n 3").decision.outcomes,
            (std::vector{Outcome::passed, Outcome::unjudged}));
  EXPECT_EQ(trial.run("sbatch -n 2").decision.outcomes,
            (std::vector{Outcome::passed, Outcome::passed}));
  EXPECT_EQ(trial.faults(), "");
}

}  // namespace
}  // namespace spolicy
