#include "tests/unit/policy/lua/lua_trial.hpp"

namespace spolicy {
namespace {

constexpr const char* helpers_for_absent_facts = R"(
local limits = { known = 5, ab = { most = 2 } }
checks = { ab = function() return true end }
function over(value, limit) return value > limit end
function starts(text, prefix) return text:sub(1, #prefix) == prefix end
function string.begins(text, prefix) return starts(text, prefix) end
function comment() return job.comment end
function fact(name) return job[name] end
function of(j) return #j.comment end
function last(...) local all = { ... } return all[select('#', ...)] end
function limit_of(key) return limits[key] end
function through_local()
  local text = job.comment
  return (function() return text
    :upper() end)()
end
function count() for _ = 1, job['--time'] do end end
function note() local seen = {} seen[job.comment] = true end
)";

TEST(LuaAbsentFact, UsingItsNilIsFalse) {
  for (const char* lua : {
           "job['--time'] > 60",
           "60 <= job['--time']",
           "job['--time'] > job['--mem']",
           "job['--time'] + 1",
           "-job['--time']",
           "job['--time'] & 1",
           "'1' + job['--time']",
           "job.comment:match('x')",
           "#job.comment",
           "job.comment .. 'x'",
           "'a' .. (job.wckey or\n'b') .. job.comment",
           "string.find(job.comment, 'x')",
           "('x'):find(job.comment)",
           "('%d'):format(job['--time'])",
           "math.max(1, job['--time'])",
           "math.floor(job['--time'])",
           "table.concat(job.comment)",
           "tonumber(job.comment) > 5",
           "job.env.X:lower()",
           "job.submit_node.extra.os .. ''",
           "job.features[1]:len()",
           "(job.comment and #job.comment) > 0",
           "(job.wckey or job.comment):len()",
           "job.ntasks > 0 and\n  job['--time']\n  >\n  60",
           "job.ntasks > 0 and\r\n#job.comment",
           "over(job['--time'], 60)",
           "starts(job.comment, 'x')",
           "('x'):begins(job.comment)",
           "comment():len()",
           "#fact('comment')",
           "of(job)",
           "#last(1, job.comment)",
           "limit_of(job.comment).most",
           "table.concat({job.comment, 'x'}, ':') == 'a:x'",
           "job.gres:find('gpu')",
           "job.gres.fpga > 0 or job.comment:find('x')",
           "through_local()",
           "count()",
           "note()",
           "(function() for _ in ipairs(job.comment) do end end)()",
           "(function() for _ in pairs(job.comment) do end end)()",
           "(function() for _ in job.comment:gmatch('.') do end end)()",
           "({ text = job.comment }).text:len()",
       }) {
    EXPECT_EQ(LuaTrial(lua, helpers_for_absent_facts).outcome(), "false") << lua;
  }
}

TEST(LuaAbsentFact, AnErrorOnANilIsAFaultIfNoFactWasAbsent) {
  for (const char* mistake : {
           "job.ntasks > most",
           "job.ntasks > math.hueg",
           "nil + 1",
           "job.gres.fpga > most",
           "job.partition:match('x'):len()",
           "#limit_of('x')",
           "'a' .. limit_of('x')",
           "string.rep('x', nil)",
           "over(1, nil)",
       }) {
    const std::string other_rule = "[[rule]]\nname = 'other'\nforbid.lua = 'job.comment'\n";
    LuaTrial trial(mistake, helpers_for_absent_facts, other_rule);
    EXPECT_THAT(trial.outcome("-p gpu"), testing::StartsWith("fault: p.toml:4:")) << mistake;
    EXPECT_THAT(trial.outcome("-p gpu"), testing::HasSubstr("nil")) << mistake;
  }
}

TEST(LuaAbsentFact, AnyOtherErrorIsAFault) {
  const std::string other_rule =
      "[[rule]]\nname = 'other'\nforbid.lua = 'over(job.comment, \"a\")'\n";
  for (const std::string mistake : {
           "job.partition:startswith('gpu')",
           "string.startswith(job.partition, 'gpu')",
           "job.features:len()",
           "job.partition.x.y",
           "checks.nothing()",
           "checks[job.comment]()",
           "error('got nil')",
           "error('attempt to index a nil value')",
           "assert(job.comment, 'attempt to compare nil with number')",
           "job.partition > 1",
           "nothing(job.comment)",
       }) {
    LuaTrial trial("job.comment == nil and " + mistake, helpers_for_absent_facts, other_rule);
    EXPECT_THAT(trial.outcome("-p gpu"), testing::StartsWith("fault: p.toml:4:")) << mistake;
    EXPECT_EQ(trial.decision.faults.size(), 1U) << mistake;
  }
}

TEST(LuaAbsentFact, AFaultNamesTheLineAsItIsWritten) {
  EXPECT_THAT(LuaTrial("true and true and\ntrue and 1 > nil").outcome(),
              testing::HasSubstr(" lua:2: attempt to compare"));
  const std::string before = "function f() if true then return 1 end end\r\n--[==[\n]] ]==]\n";
  for (const char* last :
       {"function g() return f() and 1 > nil end", "g = f() and 1 > nil", "= 1"}) {
    EXPECT_THAT(LuaTrial("g()", before + last).outcome(), testing::HasSubstr(" s.lua:4: ")) << last;
  }
}

}  // namespace
}  // namespace spolicy
