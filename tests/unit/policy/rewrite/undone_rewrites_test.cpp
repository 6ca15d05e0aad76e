// Updates that undo a rewrite.
#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

TEST(UndoneRewrites, OnlyTheRuleThatHasTheLastWordRefuses) {
  const Policy policy = policy_of(R"(
[[rule]]
name = "any-job"
set.--qos = "low"
[[rule]]
name = "a-day"
when.time = { max = "1-0" }
set.--qos = "normal"
[[rule]]
name = "an-hour"
when.time = { max = 60 }
set.--qos = "high"

[[test]]
run = "sbatch -t 60 j"
update = "--time=30"
rejected_by = []
[[test]]
run = "sbatch -t 60 j"
update = "--time=61"
rejected_by = ["a-day"]
says = 'is set to "normal"'
[[test]]
run = "sbatch -t 60 j"
update = "--time=61 --qos=normal"
rejected_by = []
[[test]]
run = "sbatch -t 60 j"
update = "--qos=low"
rejected_by = ["an-hour"]
)");
  ASSERT_THAT(policy.errors, testing::IsEmpty());
  ASSERT_EQ(policy.tests.size(), 4);
  for (const TestCase& test : policy.tests) {
    for (const auto& failure : run_test(policy, test, trial_release).failures)
      ADD_FAILURE() << failure.message;
  }
}

}  // namespace
}  // namespace spolicy
