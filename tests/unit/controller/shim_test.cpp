// The shim and the gate, in Lua 5.4, on descriptions that the commands rarely or never send.
#include <gmock/gmock.h>

#include <lua.hpp>
#include <memory>
#include <stdexcept>

#include "spank/controller/shim_call.hpp"
#include "tests/unit/policy/trial.hpp"
#include "tests/unit/scratch_folder.hpp"

namespace spolicy {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* shim_surroundings = R"(
  slurm = { SUCCESS = 0, ESLURM_ACCESS_DENIED = 2002, NO_VAL = 0xfffffffe,
            reservations = { course = { partition = "gpu" } },
            user_msg = function(text) said = text end,
            error = function(text) logged = logged .. text .. "\n" end }
  package.loadlib = function() return check end
  partitions = { cpu = { flag_default = 1, max_time = 60, default_time = slurm.NO_VAL },
                 gpu = { flag_default = 0, max_time = 0xffffffff, default_time = slurm.NO_VAL } }
  logged = ""
  function answer(verdict) return verdict == slurm.SUCCESS and "accepted" or said end
  function submit(job) return answer(slurm_job_submit(job, partitions, 1000)) end
  function batch(job) job.script = "#!/bin/sh" return submit(job) end
  function update(change, job, uid)
    change.priority = change.priority or slurm.NO_VAL
    return answer(slurm_job_modify(change, job, partitions, uid or 1000))
  end
)";

class Shim : public testing::Test {
 protected:
  void start(std::string_view policy, Release release = {24, 11}) {
    folder_.write("site-policy.toml", policy);
    gate_ = std::make_unique<ControllerGate>(ControllerHost{
        release, folder_.write("slurm.conf", ""), [](uid_t uid) { return uid == 0; }});
    luaL_openlibs(lua_.get());
    lua_pushlightuserdata(lua_.get(), this);
    lua_pushcclosure(lua_.get(), check, 1);
    lua_setglobal(lua_.get(), "check");
    ASSERT_EQ(luaL_dostring(lua_.get(), shim_surroundings), LUA_OK);
    ASSERT_EQ(luaL_dofile(lua_.get(), SHIM), LUA_OK);
  }

  std::string run(const std::string& expression) {
    EXPECT_EQ(luaL_dostring(lua_.get(), ("return " + expression).c_str()), LUA_OK);
    return luaL_tolstring(lua_.get(), -1, nullptr);
  }

  void set_on_error(const std::string& value) {
    run("rawset(site_policy, 'on_error', '" + value + "')");
  }
  void lose_gate() { gate_.reset(); }

 private:
  static int check(lua_State* state) {
    auto* test = static_cast<Shim*>(lua_touserdata(state, lua_upvalueindex(1)));
    const auto lua = HostLua::attach(state, __builtin_return_address(0));
    return answer_shim(lua.value(), [test]() -> ControllerGate& {
      if (!test->gate_) throw std::runtime_error("no gate");
      return *test->gate_;
    });
  }

  ScratchFolder folder_;
  std::unique_ptr<ControllerGate> gate_;
  std::unique_ptr<lua_State, void (*)(lua_State*)> lua_{luaL_newstate(), lua_close};
};

TEST_F(Shim, TakesSlurmsMarksForUnsetAndInfiniteAsNoNumbers) {
  start(one_rule("limit.cpus = { max = 4 }\nlimit.--time = { max = 60 }"));
  EXPECT_EQ(run("batch{time_limit = 0xfffffffe, num_tasks = 0xfffffffe, cpus_per_task = 0xfffe, "
                "pn_min_cpus = 0xffff, shared = 0xfffe}"),
            "accepted");
  EXPECT_THAT(run("batch{time_limit = 0xffffffff}"), HasSubstr("[r]"));
  EXPECT_THAT(run("batch{time_limit = 0}"), HasSubstr("[r]"));
}

TEST_F(Shim, TakesANumberThatNoOptionCanHoldAsTheLargest) {
  start(one_rule("limit = { time = { max = 60 }, nodes = { max = 4 }, cpus = { max = 4 } }"));
  // In seconds, these minutes wrap around an int to less than two.
  EXPECT_THAT(run("batch{time_limit = 71582790}"), HasSubstr("[r]"));
  EXPECT_THAT(run("batch{num_tasks = 3000000000}"), HasSubstr("[r]"));
  EXPECT_THAT(run("batch{min_nodes = 3000000000}"), HasSubstr("[r]"));
  EXPECT_THAT(run("batch{min_nodes = 1, max_nodes = 3000000000}"), HasSubstr("[r]"));
  EXPECT_THAT(run("batch{tres_per_job = 'gres/gpu:1', cpus_per_tres = 'gres/gpu:4294967304'}"),
              HasSubstr("[r]"));
  EXPECT_THAT(run("update({time_limit = 71582790}, {time_limit = 5})"), HasSubstr("[r]"));
}

TEST_F(Shim, TakesLeastCpusNeitherForTasksNorForCpusOnOneNode) {
  start(one_rule("limit = { ntasks = { max = 2 }, cpus_per_node = { max = 32 } }"), {22, 5});
  EXPECT_EQ(run("batch{min_cpus = 50}"), "accepted");
  EXPECT_EQ(run("batch{min_cpus = 50, num_tasks = 2}"), "accepted");
  EXPECT_THAT(run("batch{min_cpus = 50, num_tasks = 3}"), HasSubstr("[r]"));
  EXPECT_THAT(run("batch{min_cpus = 50, min_nodes = 1, max_nodes = 1}"), HasSubstr("[r]"));
}

TEST_F(Shim, CountsOnlyTheGpusThatSlurmWillGive) {
  start(one_rule("require.gpus = { min = 2 }"), {22, 5});
  EXPECT_EQ(run("batch{tres_per_node = 'gres:gpu:a100:2'}"), "accepted");
  EXPECT_EQ(run("batch{tres_per_job = 'junk,xgres:gpu:2'}"), "accepted");
  EXPECT_THAT(run("batch{tres_per_node = 'gpu:2'}"), HasSubstr("[r]"));
  EXPECT_THAT(run("batch{tres_per_node = 'gres/gpu:2'}"), HasSubstr("[r]"));
  EXPECT_THAT(run("batch{tres_per_job = 'gres:gpuish:2,gres:,gres:gpu:'}"), HasSubstr("[r]"));
}

TEST_F(Shim, SurvivesAMalformedListForEachGpu) {
  start(one_rule("limit.cpus = { max = 4 }"));
  set_on_error("reject");
  EXPECT_EQ(run("batch{cpus_per_tres = 'gres/gpu:', mem_per_tres = ',gres,gres/gpu=,'}"),
            "accepted");
}

TEST_F(Shim, FindsThePartitionOfAReservationOrTheDefault) {
  start(one_rule("limit.time = { max = 90 }"));
  EXPECT_EQ(run("batch{}"), "accepted");
  EXPECT_THAT(run("batch{reservation = 'course,other'}"), HasSubstr("[r]"));
}

TEST_F(Shim, RefusesAnInteractiveJobOnlyIfItIsRefusedAsSallocAndAsSrun) {
  start(R"([[rule]]
           name = "no-salloc"
           when.command = "salloc"
           limit.nodes = { max = 1 }
           [[rule]]
           name = "no-srun"
           when.command = "srun"
           limit.nodes = { max = 2 })");
  EXPECT_EQ(run("submit{argc = 1, min_nodes = 2, max_nodes = 2}"), "accepted");
  EXPECT_THAT(run("submit{argc = 0, min_nodes = 2, max_nodes = 2}"), HasSubstr("[no-salloc]"));
  EXPECT_THAT(run("submit{argc = 1, min_nodes = 3, max_nodes = 3}"), HasSubstr("[no-srun]"));
}

TEST_F(Shim, WaivesACheckOnlyForJobsThatAClientOnlyExemptionMightCover) {
  start(one_rule(R"(require.--time = true
                    [[rule]]
                    name = "tests"
                    when = { partition = "gpu", os = "rocky9" }
                    exempt = true)"));
  EXPECT_EQ(run("batch{partition = 'gpu'}"), "accepted");
  EXPECT_THAT(run("batch{partition = 'cpu'}"), HasSubstr("[r]"));
  EXPECT_THAT(run("logged"), HasSubstr("the exemption tests is client-only"));
}

TEST_F(Shim, DoesNotTakeASiteOptionsDefaultForTyped) {
  start(R"(option.tier = { value = "TIER", help = "tier", default = "basic" }
           [[rule]]
           name = "r"
           forbid.--site-tier = true)");
  EXPECT_EQ(run("batch{spank_job_env = {[0] = 'SITE_TIER=basic'}}"), "accepted");
  EXPECT_EQ(run("batch{spank_job_env = {[0] = 'SITE_TIERS=gold'}}"), "accepted");
  EXPECT_THAT(run("batch{spank_job_env = {[0] = 'SITE_TIER=gold'}}"), HasSubstr("[r]"));
}

TEST_F(Shim, AnUpdateSeesTheSiteOptionsOfTheRecord) {
  start(R"(option.project = { value = "CODE", help = "project" }
           [[rule]]
           name = "r"
           when.partition = "gpu"
           require.--site-project = true)");
  EXPECT_EQ(run("update({partition = 'gpu'}, {spank_job_env = {[0] = 'SITE_PROJECT=a'}})"),
            "accepted");
  EXPECT_THAT(run("update({partition = 'gpu'}, {})"), HasSubstr("[r]"));
}

TEST_F(Shim, PassesUsersTextAsText) {
  start(one_rule("forbid.comment = true\nmessage = 'no {comment}'"));
  EXPECT_THAT(run(R"(batch{comment = '%s{uid}\n\27]]'})"), HasSubstr(R"(no %s{uid}\n\x1b]] [r])"));
}

TEST_F(Shim, JudgesLongTextByARegularExpression) {
  start(one_rule("forbid.comment = { regex = 'a*' }"));
  EXPECT_THAT(run("batch{comment = ('a'):rep(4096)}"), HasSubstr("[r]"));
  EXPECT_THAT(run("batch{comment = ('a'):rep(120000)}"), HasSubstr("[r]"));
  set_on_error("reject");
  EXPECT_EQ(run("batch{comment = ('a'):rep(120000) .. 'b'}"), "accepted");
}

TEST_F(Shim, HoldReleaseAndAdministratorsWorkUnderABrokenPolicyThatRejects) {
  start("[[rule");
  set_on_error("reject");
  EXPECT_THAT(run("update({partition = 'gpu'}, {})"), HasSubstr("site-policy.toml:1"));
  EXPECT_EQ(run("update({priority = 0}, {})"), "accepted");
  EXPECT_EQ(run("update({priority = 0xffffffff}, {})"), "accepted");
  EXPECT_EQ(run("update({partition = 'gpu'}, {}, 0)"), "accepted");
}

TEST_F(Shim, AnExceptionFollowsOnErrorAndIsLoggedOnce) {
  start("");
  lose_gate();
  EXPECT_EQ(run("batch{}"), "accepted");
  set_on_error("reject");
  EXPECT_EQ(run("batch{}"), "site policy: cannot check jobs: no gate");
  EXPECT_EQ(run("logged"), "site policy: cannot check jobs: no gate\n");
}

TEST_F(Shim, NamesAMisspeltOnError) {
  start("");
  set_on_error("rejct");
  EXPECT_EQ(run("batch{}"), "accepted");
  EXPECT_THAT(run("logged"), HasSubstr("on_error is neither"));
}

TEST_F(Shim, LeavesTheDescriptionAsItWasAfterFindingTheDefaultQos) {
  start(one_rule("require.qos = 'low'"));
  run("rawset(_G, 'job', {default_account = 'a', default_qos = 'low', partition = 'gpu,cpu'})");
  EXPECT_EQ(run("batch(job)"), "accepted");
  EXPECT_EQ(run("job.partition"), "gpu,cpu");
}

TEST_F(Shim, GuessesNoQosOwnerOrDirectory) {
  start(
      one_rule("forbid = { qos = 'normal', user = 'root', uid = 0, groups = 'root' }\n"
               "require.workdir = '/home'"));
  set_on_error("reject");
  EXPECT_EQ(run("batch{default_account = 'a'}"), "accepted");
  EXPECT_THAT(run("batch{user_id = 0}"), HasSubstr("[r]"));
}

TEST_F(Shim, GivesUpOnARequestThatTakesTooLongToJudge) {
  start(one_rule("forbid.comment = { glob = '*a*b' }"));
  set_on_error("reject");
  run("rawset(_G, 'names', (('x'):rep(4000):gsub('()x', 'p%1,')))");
  EXPECT_EQ(run("batch{partition = 'p1,p2'}"), "accepted");
  EXPECT_THAT(run("batch{partition = names, comment = ('a'):rep(1 << 20)}"),
              HasSubstr("ms to judge"));
}

}  // namespace
}  // namespace spolicy
