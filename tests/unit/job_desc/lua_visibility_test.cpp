#include <gmock/gmock.h>

#include <string>

#include "spank/job_desc/controller_visibility.hpp"
#include "spank/policy/load/load.hpp"

namespace spolicy {
namespace {

constexpr const char* functions_that_read_facts = R"(
function plain() return job.time > 60 end  -- job.env.X
local function hidden() return job.env.X end
function nested() return plain() and hidden() end
function ping(n) return n > 0 and pong(n - 1) end
function pong(n) return ping(n) or job.script end
function quoted() return [=[ job.env.X ]=] .. "job.script" end
function of(j) return j.env.X end
local env = job.env
function aliased() return env.X end
function variable(name) return job.env[name] end
function named(name) return job[name] end
function nodes() return job['--nodelist'] == 'c1' end
function is_srun() return job.command == 'srun' end
function holds(test) return test() end
function negated(test) return function() return not test() end end
not_hidden = negated(hidden)
site = { gpu = {}, cpu = {} }
function site.gpu.ok() return job.env.X end
function site.cpu.fits() return job.cpus end
function site.gpu:all() return self.ok() end
list = {}
table.insert(list, hidden)
function each() for _, test in ipairs(list) do test() end end
limits = { gpu = { most = 4 }, script = 1 }
function within(j) return j.time <= limits[j.partition].most + limits.script end
function fpgas(j) return j.gres.fpga end
long = function() local info = job.partition_info return job.time > info.max_time / 2 end
local tests = {}
local function register(f) tests[#tests + 1] = f end
register(hidden)
function first() return tests[1]() end
function boxed() local box = { it = job } return box.it.env.X end
function member(j, name) return j[name] end
function string.mine(text) return text == job.env.X end
)";

// What `check --controller` says of a rule with this Lua.
std::string lua_reach(const std::string& lua) {
  const auto read = [](const std::string& /*path*/) { return FileText(functions_that_read_facts); };
  const std::string text = "site.lua = 's.lua'\n[[rule]]\nname = 'r'\nrequire.lua = \"" + lua +
                           "\"\n[[rule]]\nname = 'other'\nrequire.lua = 'holds(nested)'";
  const Policy policy = parse_policy({{"p.toml", text}}, {24, 11}, read, WithTests::no);
  EXPECT_THAT(policy.errors, testing::IsEmpty()) << lua;
  const ControllerVisibility visibility(policy);
  const Rule& rule = policy.rules.at(0);
  const auto never = visibility.why_client_only(rule);
  EXPECT_EQ(visibility.runs(rule), !never) << lua;
  if (never) return "never: " + *never;
  const auto partly = visibility.why_partly_judged(rule);
  return partly ? "partly: " + *partly : "always";
}

TEST(LuaVisibility, WhatAFunctionReadsCountsForTheRule) {
  for (const char* lua : {"nested()", "of(job)", "aliased()", "holds(aliased)", "not_hidden()",
                          "site.gpu.ok()", "site.gpu:all()", "site[job.partition].ok()", "each()",
                          "job.user:mine()", "_G.nested()", "first()", "boxed()"}) {
    EXPECT_THAT(lua_reach(lua), testing::StartsWith("never: it reads env.X,")) << lua;
  }
  EXPECT_THAT(lua_reach("variable('X')"), testing::StartsWith("never: it reads env.NAME,"));
  EXPECT_THAT(lua_reach("ping(1)"), testing::StartsWith("never: it reads script,"));
  EXPECT_THAT(lua_reach("nodes()"), testing::StartsWith("never: the controller sees --nodelist"));
  EXPECT_THAT(lua_reach("is_srun()"), testing::StartsWith("partly: it tells salloc from srun"));
}

TEST(LuaVisibility, WhatOtherFunctionsReadDoesNot) {
  for (const char* lua : {"plain()", "quoted()", "holds(plain)", "site.cpu.fits()", "within(job)",
                          "fpgas(job) > 1", "job.gres[job.qos]", "long()"}) {
    EXPECT_EQ(lua_reach(lua), "always") << lua;
  }
}

TEST(LuaVisibility, AComputedNameIsNotPromised) {
  for (const char* lua :
       {"named('time')", "member(job, 'time')", "_G[job.qos]()", "job['ti' .. 'me']"}) {
    EXPECT_THAT(lua_reach(lua), testing::StartsWith("partly: its Lua may read")) << lua;
  }
}

}  // namespace
}  // namespace spolicy
