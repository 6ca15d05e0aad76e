#include "spank/policy/testing/run_test.hpp"
#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string all_of_them(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& each : diagnostics) text += to_text(each) + "\n";
  return text;
}

std::string errors_in(const std::string& toml) { return all_of_them(policy_of(toml).errors); }

TEST(Loading, ReportsEveryErrorWithItsPlaceAndTheNearestName) {
  EXPECT_EQ(errors_in(one_rule("requir.--time = true\nwhen.partiton = 'a'\nforbid.--tiem = true")),
            "p.toml:3:1: unknown key \"requir\" [r] (Did you mean \"require\"?)\n"
            "p.toml:4:6: unknown fact \"partiton\" [r] (Did you mean \"partition\"?)\n"
            "p.toml:5:8: unknown option \"--tiem\" [r] (Did you mean \"--time\"?)\n");
}

TEST(Loading, RefusesWhatCannotBeMeant) {
  const std::map<std::string, std::string> causes{
      {"limit.mem = { max = '1.5G' }", "takes a size"},
      {"limit.time = { max = '2h' }", "takes a time"},
      {"limit.nodes = { min = 4, max = 2 }", "no value is within"},
      {"limit.nodes = { above = 2, max = 2 }", "no value is within"},
      {"limit.nodes = { above = 2, min = 1 }", "one bound twice"},
      {"forbid.command = 'sbtach'", "Did you mean \"sbatch\""},
      {"forbid.changed = ['partitoin']", "Did you mean \"partition\""},
      {"limit.nodes = { mx = 2 }", "Did you mean \"max\""},
      {"limit.--gpus = { max = 2 }", "Use the fact gpus"},
      {"limit.time = { max = '{nodes}' }", "cannot be compared"},
      {"limit.lua = 'true'", "lua is an entry of"},
      {"require.-t = true", "\"--time\""},
      {"require.lua = 'job.gpuz > 0'", "Did you mean \"gpus\""},
      {"require.qos = []", "empty"},
      {"when.partition = 'a'", "does nothing"},
      {"lint = false", "does nothing"},
      {"lint = ['late-directiv']", "late-directive"},
      {"require.--time = true\nset.--qos = 'a'", "mixes"},
      {"message = 'a {b'", "has no }"},
      {"message = '{usr}'", "\"user\""},
      {"message = 'm'\nlevel = 'warning'", "unknown level"},
      {"set.time = 5", "\"--time\""},
      {"set.--time = 'soon'", "Slurm does not take"},
      {"set.--time = true", "needs a value"},
      {"set.--hold = false", "unset"},
      {"set.--wrap = 'true'", "cannot be rewritten"},
      {"unset = ['--quiet']", "cannot be rewritten"},
      {"cap.--qos = 'a'", "not a number"},
      {"add.--time = 5", "add is for"}};
  for (const auto& [body, cause] : causes) {
    const Policy policy = policy_of(one_rule(body));
    EXPECT_THAT(all_of_them(policy.errors), HasSubstr(cause)) << body;
    EXPECT_THAT(policy.rules, IsEmpty()) << body;
  }
}

TEST(Loading, PointsAtTheUnknownNameInAnExemption) {
  EXPECT_THAT(errors_in(one_rule("exempt = 'all'")), HasSubstr("p.toml:3:10: unknown rule"));
}

TEST(Loading, FindsNamesThatLuaDoesNotKnow) {
  const auto late_errors = [](const std::string& lua) {
    return all_of_them(
        deferred_errors(policy_of("site.lua = 's.lua'\n" + one_rule("forbid.lua = \"" + lua + "\""),
                                  {{"s.lua", "most = 2"}})));
  };
  EXPECT_THAT(late_errors("job.comment == blokced"), HasSubstr("no name \"blokced\""));
  EXPECT_THAT(late_errors("gpus > most"), HasSubstr("Write job.gpus."));
  EXPECT_THAT(late_errors("os.time() > 0"), HasSubstr("has no os"));
  for (const char* sound : {"math.max(job.gpus, 1e3) > most and not ('x y'):find('z')",
                            "({a = 1}).a == nil", "(function(x) return x end)(true)"}) {
    EXPECT_EQ(late_errors(sound), "") << sound;
  }
}

TEST(Loading, DoubtsAListThatIsNotUtf8) {
  const auto doubted = [](const std::string& list) {
    return all_of_them(policy_warnings(
        policy_of(one_rule("limit.user = { file = 'l' }"), {{"l", list}}), trial_release));
  };
  EXPECT_THAT(doubted("caf\xe9\n"), HasSubstr("not plain UTF-8"));
  EXPECT_EQ(doubted("caf\u00e9 # caf\xe9\r\n"), "");
}

TEST(TestCases, JudgeAnUpdateByTheFactsThatItChanges) {
  const auto failures = [](const std::string& update, const std::string& rejected_by) {
    const Policy policy = policy_of(one_rule("when.partition = 'gpu'\nrequire.gpus = true") +
                                    "[[test]]\nrun = 'sbatch -p gpu,cpu'\nupdate = '" + update +
                                    "'\nrejected_by = " + rejected_by);
    return all_of_them(run_test(policy, policy.tests.at(0), trial_release).failures);
  };
  EXPECT_EQ(failures("-p gpu", "['r']"), "");
  EXPECT_EQ(failures("-J other", "[]"), "");
  EXPECT_THAT(failures("Partition=gpu", "[]"), HasSubstr("options of sbatch"));
}

TEST(Loading, RefusesAHeaderWithNoKey) {
  for (const char* text : {"[[[[test]]\n", "[=]\n", "[ ,a]\n"}) {
    EXPECT_THAT(errors_in(text), HasSubstr("not TOML")) << text;
  }
}

TEST(Loading, TakesNoAccentForABlank) {
  EXPECT_THAT(errors_in(one_rule("message = \u00e9t\u00e9")), HasSubstr("not TOML"));
  EXPECT_THAT(errors_in(one_rule("\u00e9 = 1")), HasSubstr("not TOML"));
  Trial trial(one_rule("message = \"\"\"en \\\n  \u00e9t\u00e9\"\"\""));
  EXPECT_EQ(trial.run("sbatch").decision.findings.at(0).message, "en \u00e9t\u00e9");
}

TEST(Loading, RefusesBadTables) {
  EXPECT_THAT(errors_in("site.foreign_options = ['--image']\n" + one_rule("set.--image = 'a'")),
              HasSubstr("another plugin"));
  EXPECT_THAT(errors_in("version = 2"), HasSubstr("only version = 1"));
  EXPECT_THAT(errors_in("[rule]\nname = 'a'"), HasSubstr("double brackets"));
  EXPECT_THAT(errors_in("[[rule]]\nmessage = 'a'"), HasSubstr("no name"));
  EXPECT_THAT(errors_in("[option.a]\nvalue = 'A'"), HasSubstr("no help"));
  EXPECT_THAT(errors_in("[option.check]\nhelp = 'h'"), HasSubstr("built in"));
  EXPECT_THAT(errors_in("a = = 1"), HasSubstr("p.toml:1:5: not TOML"));
  EXPECT_THAT(errors_in(one_rule("message = 'a'") + one_rule("message = 'b'")),
              HasSubstr("p.toml:5:8: another rule is named"));
}

TEST(Loading, RefusesAKeyDeepEnoughToOverflowTheStack) {
  std::string key;
  for (int part = 0; part < 200000; ++part) key += "'='.";
  EXPECT_THAT(errors_in(key + "a = 1"), HasSubstr("dotted key"));
  EXPECT_EQ(errors_in("# " + key + "\n" + one_rule("message = \"\\\"" + key + "\"")), "");
}

TEST(Loading, ABrokenRuleLosesOnlyItself) {
  Trial trial("[[rule]]\nname = 'bad'\nrequire.tiem = true\n" + one_rule("require.--qos = true"));
  EXPECT_THAT(trial.run("sbatch").rules_at(Level::reject), ElementsAre("r"));
}

TEST(Loading, TakesABomAndCrlf) {
  Trial trial("\xEF\xBB\xBF[[rule]]\r\nname = 'é'\r\nmessage = '''\r\na\r\nb'''\r\n");
  EXPECT_EQ(trial.run("sbatch").decision.findings.at(0).message, "a\nb");
}

TEST(Loading, AnOptionOfAnotherReleaseMayBeCheckedButNotRewritten) {
  const auto load = [](const std::string& body) {
    return parse_policy({{"p", one_rule(body)}}, {22, 5}, {}, WithTests::yes);
  };
  const Policy checking = load("forbid.--extra = true");
  EXPECT_THAT(checking.errors, IsEmpty());
  EXPECT_THAT(all_of_them(policy_warnings(checking, {22, 5})), HasSubstr("22.05 has no --extra"));
  EXPECT_THAT(all_of_them(load("set.--extra = 'a'").errors), HasSubstr("22.05 has no such option"));
}

TEST(Loading, FindsDeferredErrorsWithoutAJob) {
  const Policy policy =
      policy_of(one_rule("when.comment = { regex = ['(', '\\d+', '((a{999}){999}){999}'] }\n"
                         "unless.user = { file = 'gone' }\nrequire.lua = '1 +'"));
  EXPECT_THAT(policy.errors, IsEmpty());
  EXPECT_EQ(deferred_errors(policy).size(), 5U) << all_of_them(deferred_errors(policy));
}

TEST(Loading, DoubtsWhatIsProbablyNotMeant) {
  const auto doubts_in = [](const std::string& body) {
    return all_of_them(policy_warnings(policy_of(one_rule(body)), trial_release));
  };
  EXPECT_THAT(doubts_in("limit.time = { max = '24:00' }"), HasSubstr("24 minutes"));
  EXPECT_THAT(doubts_in("default.--time = '24:00'"), HasSubstr("24 minutes"));
  EXPECT_THAT(doubts_in("limit.mem = { max = 64 }"), HasSubstr("64 MiB"));
  EXPECT_THAT(doubts_in("when.comment = 'x'\nexempt = true"), HasSubstr("user controls"));
  EXPECT_THAT(doubts_in("limit.qos = 'a'\n[site]\nlook_up_defaults = false"),
              HasSubstr("default qos"));
  EXPECT_EQ(doubts_in("limit.qos = 'a'"), "");
  EXPECT_EQ(doubts_in("limit = { mem = { max = '64M' }, time = { max = '1-12:00' } }"), "");
  EXPECT_EQ(doubts_in("when = { comment = 'x', user = 'a' }\nexempt = true"), "");
}

std::string failures_of_case(const std::string& body) {
  const Policy policy =
      policy_of(one_rule("unless.user = 'root'\nrequire.--time = true") + "[[test]]\n" + body);
  EXPECT_EQ(all_of_them(policy.errors), "");
  return all_of_them(run_test(policy, policy.tests.at(0), trial_release).failures);
}

TEST(TestCases, PassWhenTheyDescribeWhatHappens) {
  EXPECT_EQ(failures_of_case("run = 'srun true'\nrejected_by = ['r']"), "");
  EXPECT_EQ(failures_of_case("run = 'srun true'\nfacts.user = 'root'\nrejected_by = []"), "");
  EXPECT_EQ(failures_of_case("run = 'SLURM_JOB_ID=1 srun true'\nrejected_by = []"), "");
  EXPECT_EQ(failures_of_case("run = \"SBATCH_TIMELIMIT=5 sbatch -J 'a b' j\"\nrejected_by = []\n"
                             "script = \"#!/bin/sh\\n#SBATCH -n3\\n\"\n"
                             "gets = { time = 5, job_name = 'a b', ntasks = 3 }"),
            "");
}

TEST(TestCases, FailWhenTheyDoNot) {
  EXPECT_THAT(failures_of_case("run = 'salloc'\nrejected_by = []"), HasSubstr("rejected by r"));
  EXPECT_THAT(failures_of_case("run = 'salloc -t1'\nrejected_by = []\nwarned_by = ['r']"),
              HasSubstr("warned by no rule"));
  EXPECT_THAT(failures_of_case("run = 'salloc -t1'\nrejected_by = []\ngets.time = 2"),
              HasSubstr("time is 00:01:00"));
  EXPECT_THAT(failures_of_case("run = 'salloc -t x'\nrejected_by = []"), HasSubstr("Slurm itself"));
  EXPECT_THAT(failures_of_case("run = 'salloc -C a|b'\nrejected_by = []"), HasSubstr("a shell"));
}

}  // namespace
}  // namespace spolicy
