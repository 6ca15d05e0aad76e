#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string requiring(const std::string& lua) {
  return one_rule("require.lua = '''" + lua + " '''");
}

TEST(Lua, SeesTheFactsInTheirUnits) {
  Trial trial(requiring("job.time == 90 and job['--mem'] == 2048 and job.gpus == 2 and "
                        "job.gres.tmp == 5 and job.gres == 'gpu:2,tmp:5' and job.env.A == 'b' and "
                        "job.env['A'] == 'b' and job.partition_info.max_time == math.huge and "
                        "#job.features == 0 and job.comment == nil and job.today == '2027-01-02'"),
              {{"env.A", std::string("b")},
               {"partition_info.max_time", Minutes::everything()},
               {"today", Date{2027, 1, 2}}});
  EXPECT_TRUE(trial.accepts("-t90 --mem=2G --gres=gpu:2,tmp:5"));
  EXPECT_FALSE(trial.accepts("-t91 --mem=2G --gres=gpu:2,tmp:5"));
}

TEST(Lua, ARequirementThatTripsOverAnAbsentFactFailsWithoutAFault) {
  for (const std::string lua : {"job['--time'] < 5", "job.comment:len() > 0", "#job.comment > 0",
                                "string.len(job.comment) > 0", "job.features[1]:len() > 0"}) {
    EXPECT_FALSE(Trial(requiring(lua)).accepts("")) << lua;
  }
}

TEST(Lua, WhatRunsAwayOrReachesOutIsALocatedFaultAndOtherRulesStillApply) {
  const std::map<std::string, std::string> causes{
      {"(function() while true do end end)()", "instructions"},
      {"('x'):rep(1 << 30)", "32 MiB"},
      {"(function() local s = 'x' while true do s = s .. s end end)()", "32 MiB"},
      {"(function() local function f() return 1 + f() end return f() end)()", ""},
      {"job.comment or io.open('/etc/passwd')", "no io"},
      {"os.execute('true')", "no os"},
      {"load('return 1')()", "no load"},
      {"pcall(error)", "no pcall"},
      {"nothing(job.comment)", "global 'nothing'"},
      {"job['gp' .. 'uz']", "unknown fact"},
      {"(function() job['gpus'] = 1 end)()", "read-only"},
      {"1 +", "unexpected symbol"}};
  for (const auto& [lua, cause] : causes) {
    Trial trial(requiring(lua) + "[[rule]]\nname = 's'\nrequire.lua = 'job.gpus > 0'");
    EXPECT_THAT(trial.run("sbatch").faults(), AllOf(StartsWith("p.toml:3:15: "), HasSubstr(cause)));
    EXPECT_THAT(trial.rules_at(Level::reject), ElementsAre("s")) << lua;
  }
}

Blame blame_for(const std::string& toml, const std::string& site_lua = {}) {
  Trial trial("site.lua = 's.lua'\n" + toml, {}, {{"s.lua", site_lua}});
  trial.run("sbatch --comment=abc");
  EXPECT_EQ(trial.decision.faults.size(), 1U) << toml << trial.faults();
  return trial.decision.faults.at(0).blame;
}

TEST(Lua, TheJobIsToBlameForWhatGoesWrongOnItsValues) {
  for (const char* lua : {"tonumber(job.comment or 0) >= 1000", "error(job.comment)",
                          "job[job.comment]", "job.comment:rep(1 << 30)", "#job.comment * 1e30",
                          "(function() while job.comment do end end)()"}) {
    EXPECT_EQ(blame_for(requiring(lua)), Blame::job) << lua;
  }
  EXPECT_EQ(blame_for("[fact.n]\ntype = 'count'\nlua = 'job.comment'\n" +
                      one_rule("limit.n = { max = 1 }")),
            Blame::job);

  Trial trial(requiring("job.script:find('(.*)(.*)(.*)%1!!')") +
              "[[rule]]\nname = 's'\nrequire.lua = 'true'");
  TimeBudget budget(std::chrono::milliseconds(10));
  trial.options.lua_time = &budget;
  const auto of_job = testing::Field(&Diagnostic::blame, Blame::job);
  EXPECT_THAT(trial.run("sbatch j", std::string(100'000, 'a')).decision.faults,
              ElementsAre(of_job, of_job));
}

TEST(Lua, TheSiteIsToBlameForLuaThatDoesNotLoad) {
  EXPECT_EQ(blame_for(requiring("1 +")), Blame::site);
  for (const char* site_lua : {"= 1", "error('no')", "while true do end", "n = job.cpus"}) {
    EXPECT_EQ(blame_for(requiring("true"), site_lua), Blame::site) << site_lua;
  }
}

TEST(Lua, OrdinaryPatternsWorkOnALongScript) {
  Trial trial(
      requiring("job.script:match('module%s+load%s+(%S+)') == 'gcc' and "
                "select(2, job.script:gsub('\\n', '')) > 1000"));
  std::string script;
  for (int line = 0; line < 20000; ++line) script += "echo one line of a long script\n";
  EXPECT_EQ(trial.run("sbatch j", script + "module load gcc\n").faults(), "");
  EXPECT_FALSE(refuses(trial.decision, OnError::reject));
}

TEST(Lua, SiteFunctionsAreThereAndKeepNoStateBetweenJobs) {
  Trial trial(
      "site.lua = 's.lua'\n" + requiring("first() and job.ntasks <= most"), {},
      {{"s.lua", "\xEF\xBB\xBFmost = 2\r\nfunction first() n = (n or 0) + 1 return n == 1 end"}});
  EXPECT_TRUE(trial.accepts("-n2"));
  EXPECT_TRUE(trial.accepts("-n1"));
  EXPECT_FALSE(trial.accepts("-n3"));
}

TEST(Lua, ARewritesValueIsRoundedUpAndNilLeavesTheOptionAlone) {
  Trial trial(
      one_rule(R"(set.--mem-per-cpu = { lua = 'job["--mem"] and job["--mem"] / job.cpus' })"));
  EXPECT_EQ(trial.run("sbatch --mem=1000 -c3").option("mem-per-cpu"), "334");
  EXPECT_EQ(trial.option("mem"), "-");
  EXPECT_EQ(trial.run("sbatch --mem=0").option("mem-per-cpu"), "0");
  EXPECT_EQ(trial.run("sbatch").option("mem-per-cpu"), "-");
}

}  // namespace
}  // namespace spolicy
