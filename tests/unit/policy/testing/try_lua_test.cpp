#include "spank/policy/testing/try_lua.hpp"

#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* site_lua_to_try = R"(
limits = { known = 5, long = { cpus = 2 } }
shapes = { [64] = { cpus = 8 } }
function misspelt() return job.cpuz > 1 end
function now() return os.time() end
)";

std::string mistakes_in(const std::string& toml) {
  const Policy policy = policy_of("site.lua = 's.lua'\n" + toml, {{"s.lua", site_lua_to_try}});
  EXPECT_THAT(policy.errors, testing::IsEmpty()) << toml;
  PolicyCache cache;
  const auto [errors, warnings] = try_lua_on_ordinary_jobs(policy, cache, trial_release);
  std::string text;
  for (const Diagnostic& each : errors) text += "error " + to_text(each) + "\n";
  for (const Diagnostic& each : warnings) text += "warning " + to_text(each) + "\n";
  return text;
}

TEST(TryLua, AMisspeltNameIsAnErrorWhereverTheRuleApplies) {
  for (const std::string lua : {"job.partition:startswith('gpu')", "string.lenn(job.user) > 1",
                                "misspelt()", "now() > 0", "job.gpus > 0 and math.flor(1)"}) {
    EXPECT_THAT(mistakes_in(one_rule("when.qos = 'rare'\nrequire.lua = \"" + lua + '"')),
                AllOf(StartsWith("error p.toml:5:"), HasSubstr("[r] (It fails for: sbatch")))
        << lua;
  }
}

TEST(TryLua, AnErrorThatAnOrdinaryJobWouldMeetIsAnError) {
  for (const char* rule : {"require.lua = 'job.cpus <= limits.knwon'",
                           "when.gpus = { min = 1 }\nforbid.lua = 'job.cpus > \"4\"'",
                           "when.lua = 'job.cpus // job.gpus > 1'\nrequire.--time = true",
                           "set.--nice = { lua = 'job.cpus + {}' }"}) {
    EXPECT_THAT(mistakes_in(one_rule(rule)), StartsWith("error ")) << rule;
  }
}

TEST(TryLua, FailingOnEveryJobIsAWarningIfTheRuleIsForOthers) {
  EXPECT_THAT(
      mistakes_in(one_rule("when.nodes = 64\nrequire.lua = 'job.cpus >= shapes[job.nodes].cpus'")),
      StartsWith("warning "));
  EXPECT_THAT(mistakes_in("[fact.n]\ntype = 'time'\nlua = '-job.cpus'\n"),
              AllOf(StartsWith("warning "), HasSubstr("its Lua gave")));
}

TEST(TryLua, LeavesSoundLuaAlone) {
  for (const char* rule : {
           "when.gpus = { min = 1 }\nrequire.lua = 'job.cpus // job.gpus <= 8'",
           "require = { gpus = { min = 1 }, lua = 'job.cpus // job.gpus <= 8' }",
           "require.lua = 'job.cpus <= limits[job.partition].cpus'",
           "require.lua = 'tonumber(job.comment or 0) >= 1000'",
           "require.lua = 'limits[job.user] or error(\"not listed\")'",
           "require.lua = 'job.time <= job.partition_info.max_time'",
       }) {
    EXPECT_EQ(mistakes_in(one_rule(rule)), "") << rule;
  }
}

}  // namespace
}  // namespace spolicy
