#include "tests/unit/cluster/fit/stated_cluster.hpp"
#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

using ::testing::ElementsAre;

const std::string can_run_rule = "[[rule]]\nname = 'fits'\nrequire.can_run = true\n";

struct TrialOnCluster : Trial {
  TrialOnCluster(ClusterSource& source, const std::string& toml)
      : Trial(toml, {{"user", std::string("ada")}}), records(source, 0) {}
  Answer ask(Question question, std::string_view key) override {
    return question == Question::can_run ? Absent{} : Trial::ask(question, key);
  }
  Cluster* cluster(Question /*question*/) override { return &records; }

  Cluster records;
};

TEST(CanRunInARule, LeavesTheOtherRulesToBeJudgedWhenItsTimeRunsOut) {
  test::LargeCluster source;
  TrialOnCluster trial(source, can_run_rule + one_rule("limit.--time.max = 60"));
  const std::string line = "salloc -c65 -t90 " + source.long_lists();
  EXPECT_THAT(trial.run(line).rules_at(Level::reject), ElementsAre("fits", "r"));
  TimeBudget none(std::chrono::milliseconds(0));
  trial.options.fit_time = &none;
  EXPECT_THAT(trial.run(line).rules_at(Level::reject), ElementsAre("r"));
  EXPECT_EQ(trial.faults(), "");
  EXPECT_EQ(trial.decision.outcomes.at(0), Outcome::passed);
}

TEST(CanRunInARule, IsWorkedOutAgainAfterARewrite) {
  test::SmallCluster source;
  TrialOnCluster trial(source,
                       one_rule("when.can_run = false\nset.--partition = 'gpu'") + can_run_rule);
  EXPECT_TRUE(trial.accepts("-c32"));
  EXPECT_FALSE(trial.accepts("-c33"));
}

}  // namespace
}  // namespace spolicy
