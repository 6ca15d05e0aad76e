#include "spank/cluster/fit/can_run.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy {
namespace {

// One partition with one kind of node.
struct UniformCluster : ClusterSource {
  explicit UniformCluster(NodeKind its_kind) : kind(std::move(its_kind)) {}

  SharedRecord fetch(RecordKind wanted, const std::string& name) override {
    if (wanted == RecordKind::settings) return share(ClusterSettings{});
    if (wanted == RecordKind::partition_list) return share(PartitionList{{"p"}, "p"});
    if (name != "p") return share(NoSuchRecord{});
    if (wanted == RecordKind::nodes) return share(NodeKinds{{kind}, is_complete});
    return share(Partition{.name = "p",
                           .memory_is_consumable = true,
                           .max_time = Minutes::of(600),
                           .default_memory = MemorySetting{Mebibytes::of(1)}});
  }

  std::optional<Cause> cause_for(const Submission& submission) {
    Cluster cluster(*this, 0);
    const FitContext context{cluster, submission};
    auto cause = why_it_cannot_run(context, submission.components.at(0));
    EXPECT_EQ(can_run(context, submission.components.at(0)), !cause);
    return cause;
  }

  NodeKind kind;
  bool is_complete = true;
};

NodeKind nodes_with(Count count, Count cpus, Count mebibytes, Count gpus) {
  return {.count = count,
          .cpus = cpus,
          .all_cpus = cpus,
          .cores_per_socket = cpus,
          .memory = Mebibytes::of(mebibytes),
          .all_memory = Mebibytes::of(mebibytes),
          .gres = {{"gpu", "a100", gpus}}};
}

TEST(CanRun, HoldsJustWhenEachNumberFitsAndItsFixesLeadThere) {
  EXPECT_TRUE(rc::check([] {
    const auto up_to = [](Count most) {
      return *rc::gen::resize(100, rc::gen::inRange<Count>(1, most + 1));
    };
    const Names names{"nodes", "cpus-per-task", "mem", "gpus-per-node", "time"};
    const std::vector<Count> most{up_to(8), up_to(64), up_to(9000), up_to(8), 600};
    UniformCluster cluster(nodes_with(most[0], most[1], most[2], most[3]));
    Submission job = test::submission_of("salloc");
    bool fits = true;
    for (std::size_t at = 0; at < names.size(); ++at) {
      const Count asked = up_to(most[at] + most[at] / 4 + 1);
      fits = fits && asked <= most[at];
      job.components[0].set({names[at], std::to_string(asked)});
    }
    auto cause = cluster.cause_for(job);
    RC_ASSERT(fits == !cause);
    for (std::size_t step = 0; cause; ++step, cause = cluster.cause_for(job)) {
      RC_ASSERT(step < names.size() && !cause->fixes.empty());
      for (const auto& [option, value] : cause->fixes.front())
        job.components[0].set({option, value});
    }
  }));
}

}  // namespace
}  // namespace spolicy
