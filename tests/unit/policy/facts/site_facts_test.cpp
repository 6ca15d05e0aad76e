#include <gmock/gmock.h>

#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/fact_table.hpp"
#include "spank/policy/testing/try_lua.hpp"
#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

using testing::HasSubstr;

std::string derived(const std::string& name, const std::string& type, const std::string& lua) {
  return "[fact." + name + "]\ntype = '" + type + "'\nlua = \"" + lua + "\"\n";
}

std::string derived_value(const std::string& type, const std::string& lua,
                          const std::string& options = {}) {
  Trial trial(derived("x", type, lua) +
              one_rule("when = [{ x = true }, { x = false }]\nmessage = '{x}'"));
  trial.run("sbatch " + options);
  return trial.decision.faults.empty() ? trial.decision.findings.at(0).message : trial.faults();
}

TEST(DerivedFact, HasItsType) {
  EXPECT_EQ(derived_value("count", "job.cpus / 2", "-c 3"), "2");
  EXPECT_EQ(derived_value("count", "job.cpu_hours + 1", "-t 0"), "unlimited");
  EXPECT_EQ(derived_value("time", "job.time * 2", "-t 45"), "01:30:00");
  EXPECT_EQ(derived_value("size", "'2g'"), "2G");
  EXPECT_EQ(derived_value("list", "{'a', 'b'}"), "a,b");
  EXPECT_EQ(derived_value("flag", "job.gpus > 0"), "false");
  EXPECT_EQ(derived_value("text", "job.gpus > 0 and 'gpu'"), "none");
  EXPECT_EQ(derived_value("text", "job.comment:upper()"), "none");
  EXPECT_THAT(derived_value("count", "'many'"),
              HasSubstr("x takes a whole number, and its Lua gave \"many\""));
  EXPECT_THAT(derived_value("time", "-1"), HasSubstr("x takes a time"));
}

TEST(DerivedFact, MayReadATableAndAnotherThatStandsLater) {
  Trial trial(derived("cost", "count", "job.base + job.base * job.rates.factor") +
              derived("base", "count", "job.cpu_hours") +
              derived("kind", "text", "job.gpus > 0 and 'gpu' or 'cpu'") +
              "[table.rates]\nkey = 'kind'\ncolumns.factor = 'count'\n"
              "rows.gpu.factor = 9\nrows.cpu.factor = 0\n" +
              one_rule("limit.cost = { max = 10 }\nrequire.lua = 'job.cost >= job.base'"));
  EXPECT_TRUE(trial.accepts("-t 600"));
  EXPECT_TRUE(trial.accepts("-t 60 -G 1"));
  EXPECT_THAT(
      trial.run_with_fixes("sbatch -t 600 -G 1").printed(),
      HasSubstr("the job's cost is 100, above the limit of 10 [r]\n  command line | -t 600"));
  EXPECT_THAT(trial.printed(), HasSubstr("hint: Use --time=01:00:00."));
}

TEST(DerivedFact, ACycleIsAnError) {
  const std::string rule = one_rule("require.a = true");
  EXPECT_EQ(policy_of(derived("a", "count", "job.b") + derived("b", "count", "job.a") + rule)
                .errors.at(0)
                .message,
            "this fact depends on itself: a reads b reads a");
  Trial trial("site.lua = 's.lua'\n" + derived("a", "count", "f()") + rule, {},
              {{"s.lua", "function f() return job.a end"}});
  EXPECT_THAT(trial.run("sbatch").faults(), HasSubstr("depends on itself"));
  EXPECT_THAT(
      try_lua_on_ordinary_jobs(trial.policy, trial.cache, trial_release).errors.at(0).message,
      HasSubstr("depends on itself"));
}

TEST(DerivedFact, AsksOnlyWhenTheOutcomeDependsOnIt) {
  Trial trial(derived("staff", "flag", "job.user == 'ada'") +
              one_rule("when.gpus = true\nrequire.staff = true"));
  EXPECT_TRUE(trial.run("sbatch").asked.empty());
  EXPECT_EQ(trial.run("sbatch -G 1").asked, std::vector{Question::user});
}

TEST(DerivedFact, IsSecretIfItReadsASecret) {
  Trial trial(
      derived("token", "text", "job.env.TOKEN") + derived("double", "count", "job.cpus * 2"),
      {{"env.TOKEN", std::string("x")}});
  trial.options.report = FactReport::without_lookups;
  const FactValues& facts = trial.run("sbatch").decision.facts.at(0);
  EXPECT_FALSE(facts.contains("token"));
  EXPECT_EQ(facts.at("double"), Value(Count{2}));
}

TEST(SiteFact, CannotTakeABuiltInName) {
  for (const std::string name :
       {"cpus", "comment", "job_name", "env", "partition_info", "lua", "site_x"}) {
    EXPECT_THAT(policy_of(derived(name, "count", "1")).errors.at(0).message, HasSubstr("built-in"));
  }
  EXPECT_EQ(policy_of("[table.cpus]").errors.size(), 1);
}

TEST(SiteFact, KeepsItsNameWhenALaterReleaseAddsARow) {
  const auto reserves_name = [](const FactRow& row) {
    return is_reserved_name(row.name.substr(0, row.name.find('.')));
  };
  EXPECT_EQ(std::ranges::count_if(all_facts(), reserves_name), 74)
      << "A new row must not reserve its name.";
}

TEST(SiteLua, MayBeSeveralFiles) {
  const std::map<std::string, std::string> files{
      {"a.lua", "most = 2\nfunction long() return #job.comment > most end"},
      {"b.lua", "most = most * 2\nfunction broken()\n  return job.gpus > 0 or nothing.x\nend"}};
  const std::string both = "site.lua = ['a.lua', 'b.lua']\n";
  Trial trial(both + one_rule("forbid.lua = 'long()'"), {}, files);
  EXPECT_TRUE(trial.accepts("--comment=four"));
  EXPECT_TRUE(trial.accepts(""));
  EXPECT_FALSE(trial.accepts("--comment=seven"));
  EXPECT_THAT(Trial(both + one_rule("forbid.lua = 'broken()'"), {}, files).run("sbatch").faults(),
              HasSubstr("b.lua:3:"));
}

}  // namespace
}  // namespace spolicy
