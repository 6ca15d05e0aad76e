#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Matchers, CompareInTheFactsType) {
  Trial size(one_rule("require.--mem = '4G'"));
  EXPECT_TRUE(size.accepts("--mem=4096"));
  EXPECT_FALSE(size.accepts("--mem=4000"));
  Trial time(one_rule("require.--time = [01:30:00, 5]"));
  EXPECT_TRUE(time.accepts("-t90"));
  EXPECT_TRUE(time.accepts("-t 4:01"));
  EXPECT_FALSE(time.accepts("-t6"));
}

TEST(Matchers, TakeNoTemporaryDiskForNone) {
  Trial trial(one_rule("limit.--tmp = { max = '4G' }"));
  EXPECT_TRUE(trial.accepts("--tmp=0"));
  EXPECT_FALSE(trial.accepts("--tmp=5G"));
}

TEST(Matchers, AboveAndBelowLeaveTheBoundOut) {
  Trial trial(one_rule("limit.--time = { above = 5, below = '1-0' }"));
  EXPECT_TRUE(trial.accepts("-t6"));
  EXPECT_TRUE(trial.accepts("-t1439"));
  EXPECT_FALSE(trial.accepts("-t5"));
  EXPECT_FALSE(trial.accepts("-t1-0"));
  EXPECT_THAT(trial.printed(), testing::HasSubstr("must be less than 1-00:00:00"));
}

TEST(Matchers, AListEntryMayStandBetweenNonBreakingSpaces) {
  Trial trial(one_rule("forbid.comment = { file = 'l' }"), {}, {{"l", "\u00A0 bob\u00A0\n"}});
  EXPECT_FALSE(trial.accepts("--comment=bob"));
}

TEST(Matchers, AHintGivesAnOptionalValueOnlyWhereSlurmTakesIt) {
  for (const std::string wanted : {"true", "'node'"}) {
    Trial trial(one_rule("require.--exclusive = " + wanted));
    EXPECT_THAT(trial.run("salloc").printed(), testing::HasSubstr("Add --exclusive.\n"));
  }
}

TEST(Matchers, CpusPerTaskCountsInEitherSpelling) {
  Trial trial(one_rule("limit.cpus_per_task = { max = 4 }"));
  EXPECT_TRUE(trial.accepts("--tres-per-task=cpu=4"));
  EXPECT_FALSE(trial.accepts("--tres-per-task=cpu=5"));
}

TEST(Matchers, EverythingIsThereAndExceedsEveryMax) {
  Trial trial(one_rule("require.time = { max = '365-0' }\nlimit.--mem = { max = '900T' }"));
  EXPECT_TRUE(trial.accepts("-t 365-0"));
  EXPECT_FALSE(trial.accepts("-t0"));
  EXPECT_FALSE(trial.accepts("-t UNLIMITED"));
  EXPECT_FALSE(trial.accepts("-t1 --mem=0"));
  EXPECT_FALSE(Trial(one_rule("forbid.--mem = 0")).accepts("--mem=0"));
  EXPECT_FALSE(Trial(one_rule("forbid.--mem = 'unlimited'")).accepts("--mem=0"));
  EXPECT_TRUE(Trial(one_rule("require.--time = true")).accepts("-t0"));
  EXPECT_TRUE(Trial(one_rule("limit.time = { min = 0, max = 5 }")).accepts("-t1"));
}

TEST(Matchers, AnEmptyValueMeetsNoRequirement) {
  EXPECT_FALSE(Trial(one_rule("require.--qos = true")).accepts("--qos="));
}

TEST(Matchers, PatternsMatchTheWholeValue) {
  Trial trial(one_rule("require.comment = { glob = 'gpu-*', regex = ['a|b', '[0-9]{2}'] }"));
  for (const std::string good : {"gpu-1", "a", "b", "42"}) {
    EXPECT_TRUE(trial.accepts("--comment=" + good)) << good;
  }
  for (const std::string bad : {"xgpu-1", "ab", "423", "'a\nb'"}) {
    EXPECT_FALSE(trial.accepts("--comment=" + bad)) << bad;
  }
}

TEST(Matchers, AccountsAndQosIgnoreCaseAndPartitionsDoNot) {
  EXPECT_TRUE(Trial(one_rule("require.--qos = 'high'")).accepts("-q HIGH"));
  EXPECT_TRUE(Trial(one_rule("require.account = { regex = 'ab.' }")).accepts("-A ABC"));
  EXPECT_FALSE(Trial(one_rule("require.partition = 'gpu'")).accepts("-p GPU"));
}

TEST(Matchers, HostTakesHostListsAndNodeMatchesBareExclusive) {
  const auto rule = one_rule("require.host = 'login[01-04]'");
  EXPECT_TRUE(Trial(rule, {{"host", std::string("login03")}}).accepts(""));
  EXPECT_FALSE(Trial(rule, {{"host", std::string("login05")}}).accepts(""));
  Trial exclusive(one_rule("forbid.--exclusive = 'node'"));
  EXPECT_FALSE(exclusive.accepts("--exclusive"));
  EXPECT_TRUE(exclusive.accepts("--exclusive=user"));
}

TEST(Matchers, ALimitNeedsEveryElementAndARequirementOne) {
  Trial limit(one_rule("limit.features = ['a', 'b']"));
  EXPECT_TRUE(limit.accepts(""));
  EXPECT_TRUE(limit.accepts("-C 'a|b'"));
  EXPECT_FALSE(limit.accepts("-C 'a&c'"));
  Trial require(one_rule("require.features = 'el9'"));
  EXPECT_TRUE(require.accepts("-C 'el9&c'"));
  EXPECT_FALSE(require.accepts("-C el90"));
  EXPECT_FALSE(require.accepts(""));
}

TEST(Matchers, AListFileIsReadAsPeopleSaveIt) {
  Trial trial(one_rule("require.account = { file = 'l.txt' }"), {},
              {{"l.txt",
                "\xEF\xBB\xBF"
                "first\r\n\r\n# note\r\n  café \t# old\r\nc#\rLAST"}});
  // Often enough to be answered from the index too.
  for (int round = 0; round < 3; ++round) {
    for (const std::string good : {"first", "café", "'c#'", "last"}) {
      EXPECT_TRUE(trial.accepts("-A " + good)) << good;
    }
    for (const std::string bad : {"firs", "note", "'# note'", "c"}) {
      EXPECT_FALSE(trial.accepts("-A " + bad)) << bad;
    }
  }
}

TEST(Matchers, ABoundOrValueMayBeAFactAndAnAbsentOneDoesNotBind) {
  const auto rule = one_rule(
      "limit.--time = { max = '{partition_info.max_time}' }\n"
      "limit.--qos = '{partition_info.allow_qos}'");
  Trial known(rule, {{"partition_info.max_time", Minutes::of(60)},
                     {"partition_info.allow_qos", List{"a", "b"}}});
  EXPECT_TRUE(known.accepts("-t60 -q b"));
  EXPECT_FALSE(known.accepts("-t61"));
  EXPECT_FALSE(known.accepts("-q c"));
  EXPECT_TRUE(Trial(rule).accepts("-t61 -q c"));
}

TEST(Matchers, TodayComparesWithDates) {
  const auto rule = one_rule("when.today = { min = 2027-01-01 }\nmessage = 'closed'");
  EXPECT_TRUE(Trial(rule, {{"today", Date{2026, 12, 31}}}).accepts(""));
  EXPECT_FALSE(Trial(rule, {{"today", Date{2027, 1, 1}}}).accepts(""));
}

TEST(Checks, AnArrayOfTablesNeedsOne) {
  Trial trial(
      one_rule("when = [{ partition = 'a' }, { partition = 'b', --hold = true }]\n"
               "unless.--comment = true\nrequire = [{ --mem = true }, { --mem-per-cpu = true }]"));
  EXPECT_FALSE(trial.accepts("-p a"));
  EXPECT_FALSE(trial.accepts("-p b -H"));
  EXPECT_TRUE(trial.accepts("-p b"));
  EXPECT_TRUE(trial.accepts("-p a --comment=x"));
  EXPECT_TRUE(trial.accepts("-p a --mem-per-cpu=1G"));
}

TEST(Checks, AJobMustPassForEachPartitionAndAtEachEndOfARange) {
  Trial gpu(one_rule("when.partition = 'gpu'\nrequire.gpus = true"));
  EXPECT_FALSE(gpu.accepts("-p cpu,gpu"));
  EXPECT_TRUE(gpu.accepts("-p cpu,gpu2"));
  EXPECT_FALSE(Trial(one_rule("require.--qos = 'a'")).accepts("-q a,b"));
  Trial nodes(one_rule("limit.nodes = { min = 2, max = 4 }"));
  EXPECT_TRUE(nodes.accepts("-N 2-4"));
  EXPECT_FALSE(nodes.accepts("-N 1-4"));
  EXPECT_FALSE(nodes.accepts("-N 2-5"));
}

TEST(Checks, LeavingOutTimeOrPartitionEscapesNoLimit) {
  const auto rule = one_rule("when.partition = 'cpu'\nlimit.time = { max = 60 }");
  FactValues facts{{"partition", std::string("cpu")}, {"partition_info.max_time", Minutes::of(61)}};
  EXPECT_FALSE(Trial(rule, facts).accepts(""));
  facts.emplace("partition_info.default_time", Minutes::of(10));
  EXPECT_TRUE(Trial(rule, facts).accepts(""));
  facts.erase("partition_info.default_time");
  EXPECT_TRUE(Trial(rule, facts).accepts("--clusters=far"));
}

TEST(Checks, AWorkingDirectoryIsResolved) {
  Trial trial(one_rule("forbid.workdir = { glob = '/home/*' }"),
              {{"workdir", std::string("/data")}});
  EXPECT_TRUE(trial.accepts("-D sub"));
  EXPECT_FALSE(trial.accepts("-D ../home/a"));
  EXPECT_FALSE(trial.accepts("-D //home/./a"));
}

TEST(Checks, EachComponentIsJudgedAlone) {
  Trial trial(one_rule("limit.ntasks = { max = 2 }"));
  trial.run("salloc -n2 : -n3 : -n1");
  ASSERT_EQ(trial.decision.findings.size(), 1U);
  EXPECT_EQ(trial.decision.findings[0].component, 1U);
}

TEST(Checks, ASiteOptionIsMatchedAndHasADefault) {
  Trial trial("[option.cost-centre]\nhelp = 'h'\nvalue = 'C'\nmatch = ['a', 'b']\ndefault = 'a'\n" +
              one_rule("require.site_cost_centre = 'a'"));
  EXPECT_TRUE(trial.accepts(""));
  EXPECT_THAT(trial.run("sbatch --site-cost-centre=c").rules_at(Level::reject),
              ElementsAre("site-cost-centre", "r"));
  EXPECT_EQ(site_variable("cost-centre"), "SITE_COST_CENTRE");
}

TEST(Checks, LintsWarnUnlessTheRuleSaysOtherwise) {
  const std::string late = "true\n#SBATCH -t 5\n";
  EXPECT_THAT(Trial(one_rule("lint = true")).run("sbatch j", late).rules_at(Level::warn),
              ElementsAre("r"));
  Trial strict(one_rule("lint = ['late-directive']\nlevel = 'reject'"));
  EXPECT_THAT(strict.run("sbatch j", late).printed(), HasSubstr("(late-directive) [r]"));
  EXPECT_THAT(strict.rules_at(Level::reject), ElementsAre("r"));
  EXPECT_TRUE(strict.accepts("j"));
}

const std::string guarded_check = one_rule("require.--time = true") + "[[rule]]\nname = 'x'\n";

TEST(Exemptions, LiftChecksWhereverTheyStand) {
  const auto toml = guarded_check + "when.groups = 'admins'\nexempt = true";
  EXPECT_TRUE(Trial(toml, {{"groups", List{"staff", "admins"}}}).accepts(""));
  EXPECT_FALSE(Trial(toml, {{"groups", List{"admins2"}}}).accepts(""));
}

TEST(Exemptions, LiftARewriteOnlyByName) {
  const auto rewrite = one_rule("set.--qos = 'q'") + "[[rule]]\nname = 'x'\nwhen.--hold = true\n";
  EXPECT_EQ(Trial(rewrite + "exempt = true").run("sbatch -H").option("qos"), "q");
  EXPECT_EQ(Trial(rewrite + "exempt = ['r']").run("sbatch -H").option("qos"), "-");
}

TEST(Exemptions, ABrokenOneTurnsItsChecksIntoWarnings) {
  for (const std::string broken :
       {"when.grops = 'a'\nexempt = true", "when.user = 'a'\nexemt = true",
        "when.user = 'a'\nexempt = ['rr']", "when.user = { file = 'gone' }\nexempt = ['r']"}) {
    Trial trial(guarded_check + broken, {{"user", std::string("b")}});
    EXPECT_THAT(trial.run("sbatch").rules_at(Level::warn), ElementsAre("r")) << broken;
    EXPECT_THAT(trial.rules_at(Level::reject), IsEmpty()) << broken;
    EXPECT_EQ(trial.decision.faults.size(), 1U) << trial.faults();
  }
}

TEST(LookUps, HappenOnlyWhenTheOutcomeDependsOnThem) {
  Trial trial(one_rule("when.partition = 'gpu'\nrequire.gpus = true") +
                  "[[rule]]\nname = 'x'\nwhen.groups = 'admins'\nexempt = true\n"
                  "[[rule]]\nname = 'd'\nwhen.partition = 'gpu'\ndefault.--time = 5",
              {{"partition", std::string("gpu")}});
  EXPECT_THAT(trial.run("sbatch -G1 -t1").asked, IsEmpty());
  EXPECT_THAT(trial.run("sbatch -p cpu").asked, IsEmpty());
  EXPECT_THAT(trial.run("sbatch -p gpu").asked, ElementsAre(Question::groups));
  EXPECT_THAT(trial.run("sbatch").asked,
              ElementsAre(Question::default_partition, Question::groups));
}

TEST(LookUps, LuaComesBeforeThemAndAStatedDefaultSavesThem) {
  Trial lua(one_rule("when.groups = 'g'\nrequire.lua = 'job.ntasks == 1'"));
  EXPECT_THAT(lua.run("sbatch").asked, IsEmpty());
  Trial stated("site.default_partition = 'gpu'\n" + one_rule("forbid.partition = 'gpu'"));
  EXPECT_FALSE(stated.accepts(""));
  EXPECT_THAT(stated.asked, IsEmpty());
}

TEST(LookUps, AFailedOneIsAFaultInItsRuleAlone) {
  Trial trial(one_rule("forbid.partition = 'gpu'") + "[[rule]]\nname = 's'\nrequire.--time = true");
  trial.failing = Question::default_partition;
  EXPECT_THAT(trial.run("sbatch").rules_at(Level::reject), ElementsAre("s"));
  EXPECT_EQ(trial.run("sbatch -t1").faults(), "p.toml:2:8: the look-up failed [r]\n");
  EXPECT_FALSE(refuses(trial.decision, OnError::allow));
  EXPECT_TRUE(refuses(trial.decision, OnError::reject));
}

TEST(Gates, ARuleOnAFactThatTheGateCannotTellIsUnjudged) {
  Trial trial(one_rule("require.--time = true"));
  trial.options.knows = [](const Fact& fact) { return fact.name != "--time"; };
  EXPECT_TRUE(trial.accepts(""));
  EXPECT_THAT(trial.decision.outcomes, ElementsAre(Outcome::unjudged));
}

// A key only saves time, so a policy must decide the same without its keys.
RC_GTEST_PROP(RuleKeys, NeverChangeADecision, ()) {
  const auto name = rc::gen::element<std::string>("a", "A", "b", "gpu", "el9", "a,b");
  const auto fact = rc::gen::element<std::string>("partition", "--partition", "qos", "account",
                                                  "features", "comment", "user", "host");
  const auto entry = [&] { return *fact + " = ['" + *name + "', '" + *name + "']\n"; };
  std::string rules;
  for (int rule = 0; rule < 8; ++rule) {
    rules += "[[rule]]\nname = 'r" + std::to_string(rule) + "'\n";
    for (const std::string table : {"when.", "unless."}) {
      if (*rc::gen::arbitrary<bool>()) rules += table + entry();
    }
    rules += *rc::gen::element<std::string>("forbid.", "limit.", "require.") + entry();
  }
  std::string line = "sbatch";
  for (const std::string option : {" -p ", " -q ", " -A ", " -C ", " --comment "}) {
    if (*rc::gen::arbitrary<bool>()) line += option + *name;
  }
  Trial trial(rules, {{"partition", *name}, {"user", *name}, {"host", std::string("b")}});
  RC_ASSERT(trial.policy.errors.empty());
  const Decision keyed = trial.run(line).decision;
  const std::string printed = trial.printed();
  const auto asked = trial.asked;
  for (IndexedRule& check : trial.policy.checks) check.key.reset();
  RC_ASSERT(trial.run(line).decision.outcomes == keyed.outcomes);
  RC_ASSERT(trial.printed() == printed);
  RC_ASSERT(trial.asked == asked);
}

TEST(Gates, AnUpdateMeetsOnlyTheChecksThatReadWhatChanges) {
  Trial trial(
      one_rule("when.partition = 'gpu'\nrequire.gpus = true") +
      "[[rule]]\nname = 'q'\nrequire.--qos = true\n"
      "[[rule]]\nname = 'x'\nwhen.partition = 'debug'\nexempt = true\n"
      "[[rule]]\nname = 'c'\nwhen = { command = 'update', changed = 'comment' }\nmessage = 'm'");
  const auto update = [&trial](const std::string& from, const std::string& to) {
    trial.decision = decide_update(trial.policy, trial.read("sbatch " + from),
                                   trial.read("sbatch " + to), trial.site);
    return trial.rules_at(Level::reject);
  };
  EXPECT_THAT(update("-p gpu", "-p gpu -J other"), IsEmpty());
  EXPECT_THAT(update("-p cpu", "-p gpu"), ElementsAre("r"));
  EXPECT_THAT(update("-p debug", "-p cpu"), ElementsAre("q"));
  EXPECT_THAT(update("-p cpu", "-p cpu --comment=a"), ElementsAre("c"));
}

TEST(Modes, AuditRecordsWhatEnforcingWouldDoAndOffDoesNothing) {
  const auto rules = one_rule("default.--time = 5") +
                     "[[rule]]\nname = 't'\nrequire.time = true\n"
                     "[[rule]]\nname = 'q'\nrequire.--qos = true";
  Trial audit("site.mode = 'audit'\n" + rules);
  EXPECT_THAT(audit.run("sbatch").rules_at(Level::audit), ElementsAre("r", "q"));
  EXPECT_EQ(audit.option("time"), "-");
  EXPECT_EQ(audit.printed(), "");
  EXPECT_THAT(Trial("site.mode = 'off'\n" + rules).run("sbatch").decision.findings, IsEmpty());
}

}  // namespace
}  // namespace spolicy
