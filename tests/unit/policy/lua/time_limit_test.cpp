#include <chrono>
#include <thread>

#include "tests/unit/policy/lua/lua_trial.hpp"

namespace spolicy {
namespace {

TEST(LuaTimeLimit, StopsWhatRunsLongInsideTheLibrary) {
  const std::string site_lua = R"(
    long = ('a'):rep(1024):rep(1024)
    same, holes = {}, {}
    for at = 1, 20000 do same[at] = long end
    for power = 50, 0, -1 do holes[1 << power] = 1 end
    function forever(work) while true do work() end end)";
  for (const char* lua : {
           "long:find('(a*)(a*)(a*)%1b')",
           "long:match(('a?'):rep(60) .. 'b')",
           "long:gmatch('%bab')()",
           "long:gsub('(.-)%1b', '')",
           "long:gsub('', ('%0'):rep(9999))",
           "table.sort(same)",
           "table.sort(same, function(a, b) return a < b end)",
           "forever(function() return long:find('ab', 1, true) end)",
           "forever(function() return utf8.len(long) end)",
           "forever(function() return long .. long end)",
           "forever(function() return table.concat(same, '', 1, 8) end)",
           "forever(function() return table.move({}, 1, 1e5, 2) end)",
       }) {
    LuaTrial trial(lua, site_lua);
    EXPECT_THAT(deferred_errors(trial.policy, trial.cache), testing::IsEmpty());
    TimeBudget budget(std::chrono::milliseconds(10));
    trial.options.lua_time = &budget;
    EXPECT_THAT(trial.outcome(), testing::HasSubstr("past its limit of 10 ms")) << lua;
  }
  for (const char* lua :
       {"table.move({}, 1, 1 << 60, 2)", "table.insert(holes, 1, 1)", "table.remove(holes, 1)"}) {
    EXPECT_THAT(LuaTrial(lua, site_lua).outcome(), testing::HasSubstr("elements to move")) << lua;
  }
  EXPECT_EQ(LuaTrial("(''):rep(1 << 60) == '' and ('a'):rep(2, '-') == 'a-a'").outcome(), "true");
}

TEST(LuaTimeLimit, IsSharedByAllOfAJobsRules) {
  LuaTrial trial("job.script:find('(.*)(.*)(.*)%1!!')", "",
                 "[[rule]]\nname = 's'\nrequire.lua = 'true'\n"
                 "[[rule]]\nname = 't'\nrequire.--time = true");
  TimeBudget budget(std::chrono::milliseconds(10));
  trial.options.lua_time = &budget;
  trial.run("sbatch j", std::string(100'000, 'a'));
  EXPECT_EQ(trial.decision.faults.size(), 2U) << trial.faults();
  EXPECT_THAT(trial.rules_at(Level::reject), testing::ElementsAre("t"));
}

TEST(LuaTimeLimit, WaitingForTheCpuDoesNotCount) {
  TimeBudget budget(std::chrono::milliseconds(20));
  const TimeBudget::Running running(budget);
  std::this_thread::sleep_for(std::chrono::milliseconds(40));
  EXPECT_FALSE(budget.is_spent());
}

TEST(LuaTimeLimit, TheWorkAroundAnExpressionCountsToo) {
  TimeBudget budget(std::chrono::milliseconds(1));
  const TimeBudget::Running of_all(budget);
  TimeBudget work(std::chrono::milliseconds(30));
  while (work.left().count() > 0) continue;
  const TimeBudget::Running of_expression(budget);
  EXPECT_TRUE(budget.is_spent());
}

TEST(LuaTimeLimit, PatternsWithSeveralRepeatsStillGiveTheirAnswer) {
  std::string script;
  for (int line = 0; line < 2000; ++line) script += "conda foo list\n";
  for (const std::string pattern : {"conda.*activate", ".*foo.*activate", "conda.-foo.-activate"}) {
    LuaTrial trial("job.script:find('" + pattern + "')");
    EXPECT_EQ(trial.outcome("j", script), "false") << pattern;
    EXPECT_EQ(trial.outcome("j", script + "activate"), "true") << pattern;
  }
}

}  // namespace
}  // namespace spolicy
