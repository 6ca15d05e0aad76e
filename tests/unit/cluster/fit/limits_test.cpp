#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "spank/cluster/fit/can_run.hpp"
#include "spank/cluster/fit/obstacles.hpp"
#include "tests/unit/cluster/fit/stated_cluster.hpp"
#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy {
namespace {

// Four nodes with GPUs, on which ada has one account and one QOS.
struct LimitedCluster {
  std::vector<Obstacle> obstacles(const std::string& options, bool is_queued = false) {
    test::StatedCluster source;
    source.add(partition, {test::nodes_with(4, 16, 65536, {{"gpu", "a100", 4}})});
    source.state(RecordKind::settings, "", settings);
    source.state(RecordKind::qos, "normal", qos);
    source.state(RecordKind::user, "ada", UserAccounts{"chem", false, {association}});
    Cluster cluster(source, 0);
    const Submission submission = test::submission_of("salloc " + options);
    const FitContext context{.cluster = cluster,
                             .submission = submission,
                             .submitter = {.name = [] { return "ada"; }},
                             .is_queued = is_queued};
    return prospects_of(context, submission.components.at(0)).at(0).obstacles;
  }

  bool never_starts(const std::string& options) {
    return Prospect{.obstacles = obstacles(options)}.is_blocked();
  }

  ClusterSettings settings{.has_accounting = true, .enforces_limits = true};
  Partition partition{.name = "p", .billing_weights = "CPU=1,GRES/gpu=10"};
  Qos qos{"normal"};
  Association association{.account = "chem", .qos = {"normal"}, .default_qos = "normal", .uid = 7};
};

TEST(AccountingLimits, AMinimumBlocksOnlyAJobThatCannotGrowToIt) {
  LimitedCluster cluster;
  cluster.qos.limits.least_per_job = {{"gres/gpu", 2}};
  for (const char* options : {"", "--gres=gpu:1", "-G1 -n8", "-N1 -n4 --gres=gpu:1"})
    EXPECT_TRUE(cluster.never_starts(options)) << options;
  for (const char* options : {"-G2", "-n2 --gres=gpu:1", "-N1-2 --gres=gpu:1", "--exclusive"})
    EXPECT_FALSE(cluster.never_starts(options)) << options;
}

TEST(AccountingLimits, BillingFollowsTheWeightsIfTheyAreKnown) {
  LimitedCluster cluster;
  cluster.qos.limits.per_job = {{"billing", 12}};
  EXPECT_FALSE(cluster.never_starts("-c2 -G1"));
  EXPECT_TRUE(cluster.never_starts("-c3 -G1"));
  cluster.settings.bills_largest_resource = true;
  EXPECT_FALSE(cluster.never_starts("-c12 -G1"));
  cluster.partition.billing_weights = "";
  EXPECT_TRUE(cluster.never_starts("-c13"));
  cluster.partition.billing_weights.reset();
  EXPECT_FALSE(cluster.never_starts("-c13"));
}

TEST(AccountingLimits, ABudgetBlocksOnlyUnderSafeAndUnlessAQosSetsAnother) {
  LimitedCluster cluster;
  cluster.association.limits_above = {{"root", {.per_group = {{"minutes/cpu", 600}}}}};
  EXPECT_FALSE(cluster.never_starts("-c16 -t60"));
  cluster.settings.enforces_safe_limits = true;
  EXPECT_TRUE(cluster.never_starts("-c16 -t60"));
  EXPECT_FALSE(cluster.never_starts("-c16 -t60 --time-min=30"));
  cluster.qos.limits.per_group = {{"minutes/cpu", 960}};
  EXPECT_FALSE(cluster.never_starts("-c16 -t60"));
}

TEST(AccountingLimits, WaitingHelpsJustWhereTheJobFitsTheLimitButNotWhatIsLeft) {
  EXPECT_TRUE(rc::check([] {
    const auto up_to_16 = rc::gen::resize(100, rc::gen::inRange<Count>(1, 17));
    const Count limit = *up_to_16;
    const Count used = *up_to_16 - 1;
    const Count asked = *up_to_16;
    LimitedCluster cluster;
    cluster.qos.limits.per_user = {{"cpu", limit}};
    cluster.qos.in_use = {.by_uid = {{7, {{"cpu", used}}}, {8, {{"cpu", 99}}}}};
    const std::string options = "-c" + std::to_string(asked);
    const auto found = cluster.obstacles(options, true);
    RC_ASSERT(found.empty() == (used + asked <= limit));
    for (const Obstacle& each : found) RC_ASSERT(each.waiting_helps == (asked <= limit));
    RC_ASSERT(cluster.obstacles(options).empty() == (asked <= limit));
  }));
}

}  // namespace
}  // namespace spolicy
