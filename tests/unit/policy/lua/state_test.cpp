#include <set>

#include "tests/unit/policy/lua/lua_trial.hpp"

namespace spolicy {
namespace {

TEST(LuaState, NoJobLeavesAnythingForTheNext) {
  const std::string site_lua = R"(
    users = {}
    for number = 1, 20000 do users['u' .. number] = number end
    local calls, memo, list = 0, {}, { 3, 1, 2 }
    function is_fresh()
      local fresh = calls == 0 and next(memo) == nil and table.concat(list) == '312' and
        left == nil and users.u7 == 7 and users.new == nil and ('a'):upper() == 'A'
      calls, memo[job.ntasks], left, users.u7, users.new = calls + 1, ('x'):rep(20000), 1, nil, 1
      table.insert(list, 1, 9)
      table.sort(list)
      string.upper = nil
      for _ = 1, 300 do local _ = memo[job.ntasks] .. 'garbage' end
      return fresh
    end
    function is_changed() return calls == 1 and #list == 4 and list[4] == 9 and not users.u7 end)";
  for (const bool checked_first : {false, true}) {
    LuaTrial trial("is_fresh()", site_lua, "[[rule]]\nname = 's'\nrequire.lua = 'is_changed()'");
    if (checked_first) {
      EXPECT_THAT(deferred_errors(trial.policy, trial.cache), testing::IsEmpty());
    }
    for (int job = 0; job < 4; ++job) EXPECT_EQ(trial.outcome(), "true") << job;
  }
}

std::set<std::string> comments_of_five_jobs(const std::string& lua, const std::string& site_lua) {
  Trial trial("site.lua = 's.lua'\n" + one_rule("set.--comment = { lua = '" + lua + "' }"), {},
              {{"s.lua", site_lua}});
  EXPECT_THAT(deferred_errors(trial.policy, trial.cache), testing::IsEmpty());
  std::set<std::string> comments;
  for (int job = 0; job < 5; ++job) comments.insert(trial.run("sbatch").option("comment"));
  EXPECT_FALSE(comments.contains("-")) << trial.faults();
  return comments;
}

TEST(LuaState, TheSiteFileRunsOnceForAllJobs) {
  EXPECT_EQ(comments_of_five_jobs("drawn", "drawn = math.random(1 << 50)").size(), 1U);
}

TEST(LuaState, JobsDrawDifferentNumbersUnlessTheSiteSetsASeed) {
  const std::string draws_and_seeds = "({ math.random(1 << 50), math.randomseed(1) })[1]";
  EXPECT_EQ(comments_of_five_jobs(draws_and_seeds, "").size(), 5U);
  EXPECT_EQ(comments_of_five_jobs("math.random(1 << 50)", "math.randomseed(7)").size(), 1U);
}

TEST(LuaState, EachJobHasAllTheMemory) {
  LuaTrial trial("keep(job.ntasks)",
                 "function keep(n) kept = ('x'):rep(1024):rep(n << 10) return true end");
  EXPECT_THAT(deferred_errors(trial.policy, trial.cache), testing::IsEmpty());
  for (int job = 0; job < 3; ++job) EXPECT_EQ(trial.outcome("-n14"), "true");
  EXPECT_THAT(trial.outcome("-n40"), testing::HasSubstr("32 MiB"));
  EXPECT_EQ(trial.outcome("-n14"), "true");
}

TEST(LuaState, TheSiteFileIsNotReadUnlessARuleNeedsLua) {
  int reads = 0;
  const auto read = [&reads](const std::string& /*path*/) {
    ++reads;
    return FileText("function f() return true end");
  };
  Trial trial("");
  trial.policy = parse_policy(
      {{"p.toml", "site.lua = 's.lua'\n" + one_rule("when.qos = 'a'\nrequire.lua = 'f()'")}},
      trial_release, read, WithTests::no, WithIndirectFacts::no);
  EXPECT_TRUE(trial.accepts("-q b"));
  EXPECT_EQ(reads, 0);
  EXPECT_TRUE(trial.accepts("-q a"));
  EXPECT_EQ(reads, 1);
}

}  // namespace
}  // namespace spolicy
