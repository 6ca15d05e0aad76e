#include <rapidcheck.h>

#include <array>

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
    return question == Question::can_run ? FromRecords{&records} : Trial::ask(question, key);
  }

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

TEST(CanRunInARule, HoldsJustWhenEachNumberFitsAndItsFixLeadsThere) {
  EXPECT_TRUE(rc::check([] {
    const auto up_to = [](Count most) {
      return *rc::gen::resize(100, rc::gen::inRange<Count>(1, most + 1));
    };
    const Names names{"nodes", "cpus-per-task", "mem", "gpus-per-node", "time"};
    const std::vector<Count> most{up_to(8), up_to(64), up_to(9000), up_to(8), 600};
    test::StatedCluster source;
    source.add({.name = "p", .max_time = Minutes::of(most[4])},
               {test::nodes_with(most[0], most[1], most[2], {{"gpu", "a100", most[3]}})});
    std::string line = "salloc";
    bool fits = true;
    for (std::size_t at = 0; at < names.size(); ++at) {
      const Count asked = up_to(most[at] + most[at] / 4 + 1);
      fits = fits && asked <= most[at];
      line += " --" + names[at] + "=" + std::to_string(asked);
    }
    TrialOnCluster trial(source, can_run_rule);
    RC_ASSERT(trial.run_with_fixes(line).decision.findings.empty() == fits);
    if (fits) return;
    const List corrected = trial.decision.corrected_command;
    RC_ASSERT(!corrected.empty());
    RC_ASSERT(trial.run(join(corrected, " ")).decision.findings.empty());
  }));
}

// For a rule on can_run in a command, for one in the controller's gate, and with no rule.
List hints_on(ClusterSource& source, const std::string& options) {
  const std::string line = "salloc " + options;
  TrialOnCluster trial(source, can_run_rule);
  List hints{trial.run_with_fixes(line).decision.findings.at(0).hint};
  trial.run(line);
  add_cluster_hints(trial.decision, trial.policy, trial.submission, trial.site, trial.options);
  hints.push_back(trial.decision.findings.at(0).hint);

  TrialOnCluster bare(source, "");
  bare.run(line);
  const FitContext context{bare.records, bare.submission, {.name = [] { return "ada"; }}};
  Cause cause = why_it_cannot_run(context, bare.submission.components.at(0)).value();
  add_hint(cause, 0, {bare.policy, bare.invocation_of(line), bare.submission, bare.site},
           bare.decision);
  hints.push_back(cause.hint);
  return hints;
}

TEST(ClusterFixes, AreTheSameWhoeverAsks) {
  const std::vector<std::array<const char*, 2>> cases{
      {"--mem=65G", "Use --mem=64G, or --partition=gpu."},
      {"-c16 --mem-per-cpu=20G", "Use --mem-per-cpu=4G."},
      {"-t2-0", "Use --time=10:00:00, or --partition=gpu."},
      {"-N2 -n99", "Use --ntasks=32."},
      {"-n8 -c64", "Use --cpus-per-task=8."},
      {"-N2 --ntasks-per-node=40 -c40", "Use --cpus-per-task=1 and --ntasks-per-node=16."},
      {"-pgpuu", "Use --partition=gpu."},
      {"-pgpu --gres=gpu:a10:2", "Use --gres=gpu:a100:2."},
      {"-pgpu -N3 --gres=gpu:a100", "Use --nodes=2."},
      {"--gres=gpu:1", "Use --partition=gpu."},
      {"--gres=fpga", "Remove --gres."},
      {"-Cintle", "Use --constraint=intel."},
      {"-wgpu-1", "Use --partition=gpu."},
      {"-powned", "Use --partition=cpu."},
      {"-psmall -N1-3", "Use --nodes=1-2, or --partition=cpu."},
      {"-Cunheard", "Remove --constraint."},
      {"-pwide -N2", "Use --nodes=3, or --partition=cpu."},
      {"-qbrief -n13 -t5", "Use --ntasks=12."},
      {"-Lmatlab:11", "Use --licenses=matlab:10."},
      {"-psmall,cpu -c9 -t2-0", "Use --time=10:00:00, or --partition=gpu."},
  };
  test::SmallCluster source;
  for (const auto& [options, hint] : cases) {
    List hints;
    EXPECT_NO_THROW(hints = hints_on(source, options)) << options;
    EXPECT_THAT(hints, ElementsAre(hint, hint, hint)) << options;
  }
}

TEST(ClusterFixes, OnlyARuleInACommandGetsAFixForHiddenObstaclesToo) {
  test::SmallCluster source;
  EXPECT_THAT(hints_on(source, "-c99 --mem=999G"),
              ElementsAre("Use --cpus-per-task=16 and --mem=64G.", "Use --cpus-per-task=16.",
                          "Use --cpus-per-task=16."));
  // The name that was meant comes before another partition, in which the job would fit.
  EXPECT_THAT(hints_on(source, "-psmal -c16"),
              ElementsAre("Use --cpus-per-task=8 and --partition=small.", "Use --partition=small.",
                          "Use --partition=small."));
}

TEST(ClusterFixes, MeetTheOtherRules) {
  test::SmallCluster source;
  const auto hint = [&source](const std::string& rule, const std::string& options) {
    TrialOnCluster trial(source, can_run_rule + one_rule(rule));
    return trial.run_with_fixes("salloc " + options).decision.findings.at(0).hint;
  };
  EXPECT_EQ(hint("forbid.--partition = 'gpu'", "--mem=65G"), "Use --mem=64G.");
  EXPECT_EQ(hint("require.gpus = true", "-pcpu"), "Use --gpus=1 and --partition=gpu.");
  // The user cannot change what a rule sets.
  EXPECT_EQ(hint("set.--mem = '65G'", ""), "Use --partition=gpu.");
}

}  // namespace
}  // namespace spolicy
