// The fact `changed`.
#include "spank/policy/testing/run_test.hpp"
#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

constexpr const char* notes_on_facts_that_follow = R"(
[fact.cost]
type = "count"
lua = "job.time * 2"
[[rule]]
name = "note"
when = { cpu_hours = { min = 1 }, cost = { min = 1 } }
level = "note"
message = "That is {cpu_hours} CPU hours."
)";

bool refuses_update(const std::string& toml, const std::string& update) {
  const Policy policy = policy_of(toml + "[[test]]\nrun = 'sbatch -t 120 -J a j'\nupdate = '" +
                                  update + "'\nrejected_by = []\n");
  EXPECT_THAT(policy.errors, testing::IsEmpty());
  const auto failures = run_test(policy, policy.tests.at(0), trial_release).failures;
  for (const auto& each : failures) EXPECT_THAT(each.message, testing::HasSubstr("rejected by r,"));
  return !failures.empty();
}

TEST(Changed, DoesNotDependOnWhatOtherRulesRead) {
  for (const std::string others : {"", notes_on_facts_that_follow}) {
    const std::string only_time = one_rule("limit.changed = ['time', '--time']") + others;
    EXPECT_FALSE(refuses_update(only_time, "--time=60"));
    EXPECT_TRUE(refuses_update(only_time, "--job-name=b"));
    EXPECT_FALSE(refuses_update(one_rule("forbid.lua = '#job.changed > 2'") + others, "--time=60"));
  }
}

TEST(Changed, HasAFactThatFollowsFromOthersWhereTheEntryNamesIt) {
  for (const std::string name : {"cpu_hours", "cost"}) {
    const std::string toml =
        one_rule("forbid.changed = '" + name + "'") + notes_on_facts_that_follow;
    EXPECT_TRUE(refuses_update(toml, "--time=60")) << name;
    EXPECT_FALSE(refuses_update(toml, "--job-name=b")) << name;
  }
}

TEST(Changed, IsNotNeededToRefuseEveryUpdate) {
  EXPECT_TRUE(refuses_update(one_rule("when.command = 'update'\nmessage = 'no'"), "--job-name=b"));
  EXPECT_TRUE(refuses_update(one_rule("forbid.command = 'update'"), "--job-name=b"));
  EXPECT_FALSE(refuses_update(one_rule("require.command = 'sbatch'"), "--job-name=b"));
  const std::string on_time = one_rule("when.command = 'update'\nlimit.time = { max = 30 }");
  EXPECT_FALSE(refuses_update(on_time, "--job-name=b"));
  EXPECT_TRUE(refuses_update(on_time, "--time=60"));
}

}  // namespace
}  // namespace spolicy
