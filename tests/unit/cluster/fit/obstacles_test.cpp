#include "spank/cluster/fit/obstacles.hpp"

#include <gmock/gmock.h>

#include "spank/cluster/fit/can_run.hpp"
#include "tests/unit/cluster/fit/stated_cluster.hpp"
#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

// A job of ada's on a cluster.
struct FittedJob {
  FittedJob(ClusterSource& source, const std::string& options)
      : cluster(source, 1000), submission(test::submission_of("salloc " + options)) {}

  Component& component() { return submission.components.at(0); }
  std::vector<Obstacle> obstacles() { return prospects_of(context, component()).at(0).obstacles; }
  bool can_run() { return spolicy::can_run(context, component()); }

  Cluster cluster;
  Submission submission;
  FitContext context{cluster, submission, {.name = [] { return "ada"; }}};
};

// Such as "gres=gpu:a100:1".
std::string first_suggestion(const Obstacle& obstacle) {
  if (obstacle.suggestions.empty()) return "";
  Names changes;
  for (const auto& change : obstacle.suggestions.front())
    changes.push_back(change.option + "=" + change.value.value());
  return join(changes, " ");
}

TEST(Obstacles, NoneForAJobAtTheLimit) {
  test::SmallCluster source;
  for (const char* options : {
           "-N4 -n64 --mem=64G -t600",
           "-c16 --mem-per-cpu=4G",
           "-N4 -n65 --overcommit",
           "-t2-0 --time-min=600",
           "-N2-9",
           "--exclusive --mem=0",
           "-N3 -xcpu-1",
           "-wcpu-[1-4]",
           "-Cintel&ib",
           "-Camd|ib",
           "-Lmatlab:10 --reservation=course",
           "-pgpu -N2 --gres=gpu:a100:4",
           "-pgpu --gpus=10",
           "-pgpu --gpus=v100:2 --mem-per-gpu=16G --cpus-per-gpu=4",
           "-psmall -N2 -c8 --mem=8G -t60",
           "-pwide -N3",
           "-powned -Abio -N2",
           "-qbrief -n12 -t30",
       }) {
    FittedJob job(source, options);
    for (const Obstacle& each : job.obstacles()) ADD_FAILURE() << options << ": " << each.message;
    EXPECT_TRUE(job.can_run()) << options;
  }
}

TEST(Obstacles, EachHasItsCauseAndWhatItSuggests) {
  struct Case {
    const char* options;
    Check check;
    const char* says;
    const char* suggests = "";
  };
  using enum Check;
  const std::vector<Case> cases{
      {"-pgpuu", partition_name, R"(there is no partition "gpuu")", "partition=gpu"},
      {"-pcpu,smal", partition_name, R"(no partition "smal")", "partition=cpu,small"},
      {"-Aother", account, "yours are bio and chem"},
      {"-Abxy", account, "yours are bio and chem"},
      {"-Achme", account, "yours are bio and chem", "account=chem"},
      {"-qbreif", qos, R"(there is no QOS "breif")", "qos=brief"},
      {"-Abio -qbrief", qos, "not open to you under the account bio", "qos=normal"},
      {"--reservation=cuorse", reservation, "the cluster has course", "reservation=course"},
      {"--reservation=unheard", reservation, R"(no reservation "unheard")"},
      {"-Lmatlbb:2", license, R"(no licence "matlbb")", "licenses=matlab:2"},
      {"-Lmatlab:6,matlab:5", license, "10 matlab licences, and the job asks for 11"},
      {"-powned", partition_access, "does not take the account chem"},
      {"-wgpu-1", hosts, R"(the cpu partition has no node "gpu-1")"},
      {"-Camd", features, "its nodes have ib and intel"},
      {"-pgpu -Camd&intel", features, R"(has the features "amd&intel")", "constraint=amd"},
      {"-pgpu -N3 -Camd*3", features, R"(needs 3 nodes with "amd", and there are 2)"},
      {"--gres=gpu:1", gres_kind, "no node in the cpu partition has a GPU"},
      {"-pgpu --gres=gpu:a10:2", gres_kind, "2 v100 or 4 a100 each", "gres=gpu:a100:2"},
      {"-pgpu -N3 --gres=gpu:a100", gres_kind, "needs 3 nodes, and only 2"},
      {"-N5", node_count, "needs 5 nodes, and there are 4"},
      {"-N4 -xcpu-1", node_count, "there are 3 in the cpu partition and outside --exclude"},
      {"-psmall -N1-3", node_count, "allows 2 nodes for each job"},
      {"-pwide -N2", node_count, "for jobs that ask for 3 nodes or more", "nodes=3"},
      {"--sockets-per-node=2", topology, "has 2 sockets; the most is 1 socket"},
      {"-pgpu --gres=gpu:5", gres_on_node, "has 5 GPUs; the most is 4 GPUs"},
      {"-pgpu -Cintel --gres=gpu:3", gres_on_node, R"(with the feature "intel" has 3 GPUs)"},
      {"-c17", cpus_on_node, "has 17 CPUs; the most is 16 CPUs"},
      {"-N2 --ntasks-per-node=6 -c3", cpus_on_node, "has 18 CPUs"},
      {"-psmall -c9", cpus_on_node, "has 9 CPUs for one job"},
      {"-psmall --exclusive", cpus_on_node, "as few as the 8 CPUs"},
      {"-pgpu -N2 -wgpu-[2-3] -c9", cpus_on_node, "the job needs 2 nodes, and only 1"},
      {"--mem=65G", memory_on_node, "has 65G of memory; the most is 64G"},
      {"-c16 --mem-per-cpu=5G", memory_on_node, "80G of memory (5G for each of 16 CPUs)"},
      {"--tmp=1G", disk_on_node, "1G of temporary disk"},
      {"-pgpu --gpus=11", gres_in_job, "the 3 nodes in the gpu partition can hold 10", "mem=256G"},
      {"-N2 -n33", cpus_in_job, "the 2 nodes that it can have in the cpu partition can hold 32",
       "mem=64G"},
      {"-psmall --mem=9G", partition_memory, "allows 8G of memory on each node"},
      {"-psmall --mem=0", partition_memory, "takes all of a node's", "mem=8G"},
      {"-t601", partition_time, "allows 10:00:00, and the job asks for 10:01:00", "time=10:00:00"},
      {"-t0", partition_time, "asks for unlimited time", "time=10:00:00"},
      {"-qbrief -t31", accounting_limit, "the QOS brief allows 00:30:00", "time=00:30:00"},
      {"-qbrief -n13", accounting_limit, "allows 12 CPUs for each job, and the job needs 13"},
      {"-qbrief -pgpu -G2", accounting_limit, "allows 1 GPU for each job"},
      {"-Abio -N3", accounting_limit, "your account bio allows 2 nodes for each job"},
  };
  test::SmallCluster source;
  for (const auto& [options, check, says, suggests] : cases) {
    SCOPED_TRACE(options);
    FittedJob job(source, options);
    EXPECT_FALSE(job.can_run());
    const auto obstacles = job.obstacles();
    ASSERT_THAT(obstacles, testing::Not(IsEmpty()));
    EXPECT_EQ(obstacles.front().check, check);
    EXPECT_THAT(obstacles.front().message, HasSubstr(says));
    EXPECT_EQ(first_suggestion(obstacles.front()), suggests);
  }
}

TEST(Obstacles, ADoubtfulOneStopsNoJob) {
  const std::vector<std::pair<const char*, Check>> cases{
      {"-pdown -c17", Check::cpus_on_node},
      {"-pwide", Check::node_count},
      {"-wunheard", Check::hosts},
      {"-Cib|unheard", Check::feature_name},
      {"-pgpu --gpus=3 --gpus-per-node=2", Check::gres_request},
      {"-pgpu --gpus-per-task=1", Check::gres_request},
  };
  test::SmallCluster source;
  for (const auto& [options, check] : cases) {
    SCOPED_TRACE(options);
    FittedJob job(source, options);
    EXPECT_EQ(job.obstacles().at(0).check, check);
    EXPECT_TRUE(job.can_run());
    EXPECT_FALSE(can_run_without_doubt(job.context, job.component()));
  }
}

TEST(Coverage, AnOptionOutsideItDoubtsWhatItTouches) {
  test::SmallCluster source;
  for (const char* options : {"-t601 --bb=x", "-Camd --prefer=ib", "-c17 --core-spec=1"})
    EXPECT_TRUE(FittedJob(source, options).can_run()) << options;
  for (const char* options : {"-t601 --prefer=ib", "-Camd --core-spec=1", "-c17 --contiguous -Jx"})
    EXPECT_FALSE(FittedJob(source, options).can_run()) << options;
}

TEST(Coverage, ASettingOutsideItDoubtsWhatItTouches) {
  const std::vector<std::tuple<const char*, const char*, bool>> cases{
      {"SelectType=select/cons_tres", "-c17", false},
      {"SelectType=select/linear", "-c17", true},
      {"SelectType=select/linear", "-t601", false},
      {"SchedulerParameters=bf_continue", "-c17", false},
      {"SchedulerParameters=unheard", "-t601", true},
      {"LicenseParameters=RemoteFuzzyMatch", "-Lunheard", true},
      {"MaxNodeCount", "-N5", true},
      {"MaxNodeCount", "-psmall -N3", false},
  };
  for (const auto& [parameter, options, is_true] : cases) {
    test::SmallCluster source;
    source.state(RecordKind::settings, "", ClusterSettings{.parameters = {parameter}});
    EXPECT_EQ(FittedJob(source, options).can_run(), is_true) << parameter << " " << options;
  }
}

TEST(Coverage, AFlagOutsideItDoubtsEverything) {
  test::SmallCluster source;
  source.add({.name = "odd", .has_other_flags = true}, {test::nodes_with(1, 4, 1000)});
  source.state(RecordKind::qos, "brief", Qos{.name = "brief", .has_other_flags = true});
  EXPECT_TRUE(FittedJob(source, "-podd -c5").can_run());
  EXPECT_TRUE(FittedJob(source, "-qbrief -t601").can_run());
}

TEST(CanRun, NeedsOnlyOneOfTheJobsPartitions) {
  test::SmallCluster source;
  EXPECT_TRUE(FittedJob(source, "-psmall,cpu -t120").can_run());
  FittedJob job(source, "-psmall,cpu -c9 -t2-0");
  EXPECT_EQ(why_it_cannot_run(job.context, job.component()).value().message,
            "the job can start in none of its partitions: the cpu partition allows 10:00:00, and "
            "the job asks for 2-00:00:00");
}

TEST(CanRun, IsNotKnownWhereSomeNodesAreHidden) {
  test::SmallCluster source;
  source.state(RecordKind::nodes, "cpu", NodeKinds{{test::nodes_with(1, 4, 1000)}, false});
  EXPECT_THROW(FittedJob(source, "-c99").can_run(), NotKnown);
}

TEST(CanRun, ReadsAListOfHostsOnceForAllPartitions) {
  test::LargeCluster source;
  for (const auto& [cpus, fits] : {std::pair("-c64", true), std::pair("-c65", false)}) {
    FittedJob job(source, source.long_lists() + " " + cpus);
    int steps = 0;
    job.context.has_time_left = [&steps] { return ++steps > 0; };
    EXPECT_EQ(job.can_run(), fits);
    EXPECT_EQ(steps, 1000 + 100);
  }
}

TEST(CanRun, IsTrueIfTheTimeRunsOut) {
  test::LargeCluster source;
  for (const int allowed : {0, 500, 1050}) {
    FittedJob job(source, source.long_lists() + " -c65");
    int steps = 0;
    job.context.has_time_left = [&] { return ++steps <= allowed; };
    EXPECT_TRUE(job.can_run());
    EXPECT_EQ(steps, allowed + 1);
  }
}

TEST(Maintenance, CountsOnlyIfItTakesEveryNodeThatTheJobCouldUse) {
  test::SmallCluster source;
  source.state(RecordKind::reservations, "",
               ReservationList{{{.name = "all",
                                 .is_maintenance = true,
                                 .start = 3000,
                                 .end = 4000,
                                 .node_list = "gpu-[1-3]"},
                                {.name = "a100",
                                 .is_maintenance = true,
                                 .start = 2000,
                                 .end = 4000,
                                 .node_list = "gpu-[1-2]"},
                                {.name = "now",
                                 .is_maintenance = true,
                                 .start = 0,
                                 .end = 4000,
                                 .node_list = "cpu-1"}}});
  const std::vector<std::tuple<const char*, Maintenance, const char*>> cases{
      {"-pgpu", Maintenance::next, "all"},
      {"-pgpu -Camd", Maintenance::next, "a100"},
      {"-pgpu -c9", Maintenance::next, "a100"},
      {"-pgpu,cpu", Maintenance::next, ""},
      {"-pgpu --reservation=all", Maintenance::next, ""},
      {"-pcpu", Maintenance::under_way, ""},
      {"-wcpu-1", Maintenance::under_way, "now"},
      {"-wcpu-1", Maintenance::next, ""},
  };
  for (const auto& [options, which, name] : cases) {
    FittedJob job(source, options);
    const Reservation* found = find_maintenance(job.context, job.component(), which);
    EXPECT_EQ(found != nullptr ? found->name : "", name) << options;
  }
}

}  // namespace
}  // namespace spolicy
