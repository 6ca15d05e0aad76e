#include <rapidcheck.h>

#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// One option of a job after the rewrites of one rule.
std::string rewritten(const std::string& body, const std::string& options, std::string_view name) {
  Trial trial(one_rule(body), {{"partition", std::string("cpu")}});
  EXPECT_TRUE(trial.accepts(options)) << trial.printed();
  return trial.option(name);
}

TEST(Rewrites, ADefaultYieldsToTheUserAndToRivalOptions) {
  EXPECT_EQ(rewritten("default.--mem = '2G'", "", "mem"), "2G");
  EXPECT_EQ(rewritten("default.--mem = '2G'", "--mem=1G", "mem"), "1G");
  EXPECT_EQ(rewritten("default.--mem = '2G'", "--mem-per-cpu=1G", "mem"), "-");
  EXPECT_EQ(rewritten("default.--gpus = 1", "--gres=gpu:2", "gpus"), "-");
  EXPECT_EQ(rewritten("default.--gpus = 1", "--tres-per-task=gres/gpu=2 -n1", "gpus"), "-");
  EXPECT_EQ(rewritten("default.--gpus = 1", "--gres=gpumem:2", "gpus"), "1");
  EXPECT_EQ(rewritten("default.--no-requeue = true", "--requeue", "no-requeue"), "-");
  EXPECT_EQ(rewritten("default.--qos = 'q'", "--qos=", "qos"), "q");
}

TEST(Rewrites, SetDropsRivalOptions) {
  EXPECT_EQ(rewritten("set.--mem = '2G'", "--mem-per-cpu=1G", "mem-per-cpu"), "-");
  EXPECT_EQ(rewritten("set.--gpus = 1", "--gres=gpu:2,tmp:5", "gres"), "tmp:5");
  EXPECT_EQ(rewritten("set.--gres = 'gpu:1'", "--gpus=2", "gpus"), "-");
  EXPECT_EQ(rewritten("set.--hold = true", "", "hold"), "");
}

TEST(Rewrites, OnGresTouchOnlyTheElementOfTheSameName) {
  EXPECT_EQ(rewritten("set.--gres = 'tmp:9'", "--gres=tmp:5,gpu:2", "gres"), "gpu:2,tmp:9");
  EXPECT_EQ(rewritten("default.--gres = 'tmp:9'", "--gres=gpu:2", "gres"), "gpu:2,tmp:9");
  EXPECT_EQ(rewritten("default.--gres = 'gpu:1'", "--gres=gpu:a100:2", "gres"), "gpu:a100:2");
  EXPECT_EQ(rewritten("default.--gres = 'gpu:1'", "-G2", "gres"), "-");
  EXPECT_EQ(rewritten("default.--gres = 'gpu:1'", "--gres=none", "gres"), "none");
  EXPECT_EQ(rewritten("cap.--gres = 'gpu:2'", "--gres=gpu:a100:8,tmp:9", "gres"),
            "gpu:a100:2,tmp:9");
}

TEST(Rewrites, ACapLowersOnlyWhatIsAbove) {
  EXPECT_EQ(rewritten("cap.--time = '1-0'", "-t 2-0", "time"), "1-0");
  EXPECT_EQ(rewritten("cap.--time = '1-0'", "-t 0", "time"), "1-0");
  EXPECT_EQ(rewritten("cap.--time = '1-0'", "-t 24:00:00", "time"), "24:00:00");
  EXPECT_EQ(rewritten("cap.--time = '1-0'", "", "time"), "-");
  EXPECT_EQ(rewritten("cap.--nodes = 4", "-N 2-8", "nodes"), "2-4");
  EXPECT_EQ(rewritten("cap.--nodes = 4", "-N 6-8", "nodes"), "4");
  EXPECT_EQ(rewritten("cap.--gpus = 4", "-G a100:16", "gpus"), "a100:4");
  EXPECT_EQ(rewritten("cap.--gpus = 4", "-G a100:3,v100:3", "gpus"), "a100:3,v100:1");
  EXPECT_EQ(rewritten("cap.--gres = 'gpu:2'", "--gres=gpu:a100:2,tmp:9,gpu:v100:2", "gres"),
            "gpu:a100:2,tmp:9");
}

TEST(Rewrites, AddPutsAnElementInOnce) {
  EXPECT_EQ(rewritten("add.--constraint = 'x'", "-C 'a|b'", "constraint"), "a|b&x");
  EXPECT_EQ(rewritten("add.--licenses = 'fs:1'", "-L m:2", "licenses"), "m:2,fs:1");
  EXPECT_EQ(rewritten("add.--licenses = 'fs:1'", "-L fs:2", "licenses"), "fs:2");
  EXPECT_EQ(rewritten("add.--exclude = 'c2'", "-x 'c[1-3]'", "exclude"), "c[1-3]");
  EXPECT_EQ(rewritten("add.--mail-type = 'FAIL'", "--mail-type=fail", "mail-type"), "fail");
  EXPECT_EQ(rewritten("add.--partition = 'spare'", "-p spare2", "partition"), "spare2,spare");
  EXPECT_EQ(rewritten("add.--partition = 'spare'", "", "partition"), "cpu,spare");
}

TEST(Rewrites, SeeTheOnesBeforeAndLeaveDashedFactsAlone) {
  Trial trial(
      one_rule("unset = ['--mem']\nset.--comment = '{--mem}/{job_name}'\nset.--job-name = 'j'") +
      "[[rule]]\nname = 's'\nwhen.job_name = 'j'\nset.--qos = 'q'\n"
      "[[rule]]\nname = 'c'\nrequire.qos = 'q'\nforbid.--qos = true");
  EXPECT_TRUE(trial.accepts("--mem=2048 -J old"));
  EXPECT_EQ(trial.option("mem"), "-");
  EXPECT_EQ(trial.option("comment"), "2G/old");
  EXPECT_EQ(trial.printed(), "");
}

TEST(Rewrites, AValueWithAnAbsentFactIsSkippedAndOneThatSlurmRefusesIsAFault) {
  EXPECT_EQ(rewritten("set.--comment = 'a{--qos}'", "", "comment"), "-");
  Trial trial(one_rule("set.--time = '{comment}'"));
  EXPECT_THAT(trial.run("sbatch --comment=soon").faults(),
              HasSubstr("p.toml:3:14: Slurm does not take"));
  EXPECT_EQ(trial.option("time"), "-");
}

TEST(Rewrites, SkipAnOptionThatTheCommandLacks) {
  Trial trial(one_rule("default.--no-requeue = true"));
  EXPECT_THAT(trial.run("salloc").decision.rewrites, IsEmpty());
}

TEST(Rewrites, AreAnnouncedOrOnlyRecordedByLevel) {
  EXPECT_EQ(Trial(one_rule("default.--time = 5\nlevel = 'warn'")).run("sbatch").printed(),
            "sbatch: warning: --time is set to \"5\" [r]\n");
  EXPECT_EQ(Trial(one_rule("default.--time = 5\nmessage = 'now {time}'")).run("sbatch").printed(),
            "sbatch: note: now 00:05:00 [r]\n");
  Trial audit(one_rule("default.--time = 5\nlevel = 'audit'"));
  EXPECT_EQ(audit.run("sbatch").option("time"), "-");
  EXPECT_FALSE(audit.decision.rewrites.at(0).applied);
  EXPECT_THAT(audit.rules_at(Level::audit), ElementsAre("r"));
}

std::string per_partition(const std::string& for_a, const std::string& for_b) {
  return one_rule("when.partition = 'a'\n" + for_a) +
         "[[rule]]\nname = 's'\nwhen.partition = 'b'\n" + for_b;
}

TEST(Rewrites, ApplyIfTheyApplyForAnyPartition) {
  Trial trial(per_partition("default.--qos = 'x'", "default.--qos = 'x'"));
  EXPECT_EQ(trial.run("sbatch -p c,a,b").option("qos"), "x");
  EXPECT_THAT(trial.decision.findings, IsEmpty());
  Trial adding(per_partition("add.--constraint = 'x'", "add.--constraint = 'y'"));
  EXPECT_EQ(adding.run("sbatch -p a,b").option("constraint"), "x&y");
}

TEST(Rewrites, AskTheUserToChooseWhenPartitionsDisagree) {
  Trial trial(per_partition("default.--qos = 'x'", "default.--qos = 'y'"));
  EXPECT_FALSE(trial.accepts("-p a,b"));
  EXPECT_THAT(trial.printed(), HasSubstr("Choose one partition."));
  EXPECT_TRUE(trial.accepts("-p a,b -q z"));
  EXPECT_FALSE(Trial(one_rule("set.--qos = '{partition}'")).accepts("-p a,b"));
}

TEST(Rewrites, LaterRulesSeeEachPartitionThatAnEarlierOneGave) {
  Trial trial("[[rule]]\nname = 'first'\ndefault.--partition = 'c,b'\n" +
              per_partition("set.--qos = 'x'", "set.--qos = 'y'"));
  EXPECT_EQ(trial.run("sbatch").option("qos"), "y");
}

TEST(Rewrites, AUsersTextPassesThroughAsText) {
  Trial trial(one_rule("set.--job-name = '{{{comment}}}'\nset.--wckey = { lua = 'job.comment' }"));
  EXPECT_TRUE(rc::check([&trial] {
    const auto text = "x" + *rc::gen::container<std::string>(
                                rc::gen::elementOf(std::string("{}%s\"'\\\n]=user\xFF")));
    Submission submission = trial.read("sbatch");
    submission.components[0].set({"comment", text});
    const Component result = decide(trial.policy, submission, trial.site).components[0];
    RC_ASSERT(result.text("job-name") == "{" + text + "}");
    RC_ASSERT(result.text("wckey") == text);
  }));
}

TEST(Rewrites, ChangeNothingTheSecondTime) {
  Trial trial(one_rule(
      "set.--gres = 'tmp:1'\ndefault.--mem = '1G'\ncap.--time = 60\ncap.--nodes = 3\n"
      "add = { --constraint = 'x', --licenses = 'fs', --partition = 'p', --exclude = 'c1' }"));
  const List options{"-t 2-0",   "-t5",    "-N 2-9",       "-C 'a|b'", "-C '[a*1&b*1]'",
                     "-L fs:3",  "-p a,b", "--gres=tmp:9", "-G1",      "--mem-per-cpu=5",
                     "-x c[0-5]"};
  EXPECT_TRUE(rc::check([&] {
    std::string line = "sbatch";
    for (const auto& each : *rc::gen::container<List>(4, rc::gen::elementOf(options))) {
      line += " " + each;
    }
    Submission again = trial.run(line).submission;
    again.components = trial.decision.components;
    RC_ASSERT(!trial.decision.rewrites.empty());
    RC_ASSERT(decide(trial.policy, again, trial.site).rewrites.empty());
  }));
}

TEST(Rewrites, ADefaultThatSlurmWouldRefuseIsLeftOut) {
  Trial trial(one_rule("default.--ntasks-per-node = 2"));
  EXPECT_TRUE(trial.accepts("--gpus=1 --ntasks-per-gpu=4"));
  EXPECT_EQ(trial.option("ntasks-per-node"), "-");
  EXPECT_EQ(trial.run("sbatch --gpus=1").option("ntasks-per-node"), "2");
}

TEST(Rewrites, AnyOtherThatSlurmWouldRefuseIsReportedInItsRulesName) {
  const std::string set = one_rule("set.--ntasks-per-node = 2");
  Trial trial(set + "[[rule]]\nname = 'later'\ndefault.--time = 5");
  EXPECT_FALSE(trial.accepts("--gpus=1 --ntasks-per-gpu=4"));
  EXPECT_THAT(trial.printed(), testing::HasSubstr("exclude each other [r]"));
  Trial mended(set + "[[rule]]\nname = 'later'\nunset = ['--ntasks-per-gpu']");
  EXPECT_TRUE(mended.accepts("--gpus=1 --ntasks-per-gpu=4"));
}

TEST(Rewrites, AStarExemptsFromThemAndFromChecks) {
  Trial trial(one_rule("when.comment = 'free'\nexempt = '*'") +
              "[[rule]]\nname = 'a'\ncap.--time = 5\n[[rule]]\nname = 'b'\nrequire.--qos = true");
  EXPECT_TRUE(trial.accepts("-t9 --comment=free"));
  EXPECT_EQ(trial.option("time"), "9");
  EXPECT_FALSE(trial.accepts("-t9"));
}

}  // namespace
}  // namespace spolicy
