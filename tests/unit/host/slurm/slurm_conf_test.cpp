#include "spank/host/slurm/slurm_conf.hpp"

#include <gtest/gtest.h>

#include "tests/unit/scratch_folder.hpp"

namespace spolicy {
namespace {

TEST(SlurmConf, ReadsSettingsAsPeopleWriteThem) {
  const ScratchFolder folder;
  folder.write("main-parts.conf",
               "PartitionName=DEFAULT DefCpuPerGPU=4\r\n"
               "PartitionName=a Nodes=\"n1, n2\" \\\r\n  defcpupergpu = 6 # DefCpuPerGPU=7\r\n"
               "PartitionName=b\r\n");
  const SlurmConf conf(
      folder.write("slurm.conf", "#DefMemPerCPU=1\nDefMemPerGPU=900\n\n include %c-parts.conf\n"),
      "main");
  EXPECT_TRUE(conf.is_whole());
  EXPECT_EQ(conf.cluster_setting("defmempercpu"), std::nullopt);
  EXPECT_EQ(conf.partition_setting("a", "defcpupergpu"), 6);
  EXPECT_EQ(conf.partition_setting("b", "defcpupergpu"), 4);
  EXPECT_EQ(conf.partition_setting("b", "defmempergpu"), 900);
}

TEST(SlurmConf, TakesBackslashesAndQuotesAsSlurmDoes) {
  const ScratchFolder folder;
  const SlurmConf conf(folder.write("slurm.conf",
                                    "A=a\\#b # c\nB=\"x y\"\nC=z\nD=one,\\ # why\ntwo\n"
                                    "E=e\\\\\nF=f\n"));
  EXPECT_EQ(conf.cluster_text("a"), "a#b");
  EXPECT_EQ(conf.cluster_text("b"), "x y");
  EXPECT_EQ(conf.cluster_text("c"), "z");
  EXPECT_EQ(conf.cluster_text("d"), "one,two");
  EXPECT_EQ(conf.cluster_text("e"), "e\\");
  EXPECT_EQ(conf.cluster_text("f"), "f");
  EXPECT_EQ(conf.cluster_text("g"), "");
}

TEST(SlurmConf, ExpandsNoWildcardAndReadsOnAfterAMissingInclude) {
  const ScratchFolder folder;
  folder.write("a.part", "A=1\n");
  const SlurmConf conf(folder.write("slurm.conf", "Include *.part\nB=2\n"));
  EXPECT_FALSE(conf.is_whole());
  EXPECT_EQ(conf.cluster_setting("a"), std::nullopt);
  EXPECT_EQ(conf.cluster_setting("b"), 2);
}

TEST(SlurmConf, IsNotWholeWithAMissingOrEndlessInclude) {
  const ScratchFolder folder;
  EXPECT_FALSE(SlurmConf(folder.write("a.conf", "Include missing.conf"), "").is_whole());
  EXPECT_FALSE(SlurmConf(folder.write("b.conf", "Include b.conf\nInclude b.conf"), "").is_whole());
}

TEST(SlurmConf, FindsTheSmallestNodeOnlyIfTheNodesAddUp) {
  const ScratchFolder folder;
  SlurmConf conf(folder.write("slurm.conf",
                              "NodeName=DEFAULT RealMemory=1000 Sockets=2 CoresPerSocket=4\n"
                              "NodeName=a[1-4] ThreadsPerCore=2 MemSpecLimit=100\n"
                              "NodeName=b[1-4] CPUs=12 RealMemory=5000\n"
                              "NodeName=tiny CPUs=1 RealMemory=1\n"),
                 "");
  const auto node = conf.node_sizes({"a[3-4],b1", 3, 44});
  ASSERT_TRUE(node);
  EXPECT_EQ(node->smallest.cpus, 12);
  EXPECT_EQ(node->smallest.memory, Mebibytes::of(900));
  EXPECT_FALSE(conf.node_sizes({"a[3-4],b1", 3, 40}));
  EXPECT_FALSE(conf.node_sizes({"a[3-4],b1,dynamic1", 4, 48}));
}

TEST(SlurmConf, FindsTheMostThatANodeGivesAJob) {
  const ScratchFolder folder;
  SlurmConf conf(
      folder.write("slurm.conf",
                   "NodeName=DEFAULT Sockets=2 CoresPerSocket=4 Gres=gpu:2\n"
                   "NodeName=a ThreadsPerCore=2 CoreSpecCount=2 RealMemory=7\n"
                   "NodeName=b ThreadsPerCore=2 CpuSpecList=0-2,9 Gres=gpu:x:4,gpu:y,mps:9\n"));
  const auto both = conf.node_sizes({"a,b", 2, 32}).value();
  EXPECT_EQ(both.largest.cpus, 12);
  EXPECT_EQ(both.smallest.cpus, 10);
  EXPECT_EQ(both.largest.gpus, 5);
  EXPECT_EQ(both.smallest.gpus, 2);
  EXPECT_EQ(both.largest.memory, Mebibytes::of(7));
}

TEST(SlurmConf, KnowsNoSizeThatItDoesNotState) {
  const ScratchFolder folder;
  SlurmConf conf(folder.write(
      "slurm.conf", "NodeName=bare\nNodeName=a CPUs=4\nNodeName=b CPUs=8 RealMemory=9\n"));
  EXPECT_FALSE(conf.node_sizes({"bare", 1, 1}));
  const auto node = conf.node_sizes({"a,b", 2, 12});
  ASSERT_TRUE(node);
  EXPECT_EQ(node->smallest.cpus, 4);
  EXPECT_EQ(node->smallest.memory, std::nullopt);
}

TEST(SlurmConf, FindsANodeHoweverItsNameIsWritten) {
  const ScratchFolder folder;
  SlurmConf conf(folder.write("slurm.conf",
                              "NodeName=x1000c[0-1]s[08-10]b0n0 CPUs=4\n"
                              "NodeName=x1000c0s08b0n1,x1000c0s8b0n1 CPUs=2\n"));
  EXPECT_EQ(conf.node_sizes({"x1000c0s08b0n[0-1],x1000c1s10b0n0", 3, 10}).value().smallest.cpus, 2);
  EXPECT_EQ(conf.node_sizes({"x1000c1s[09,10]b0n0", 2, 8}).value().smallest.cpus, 4);
  EXPECT_FALSE(conf.node_sizes({"x1000c1s9b0n0", 1, 4}));
}

}  // namespace
}  // namespace spolicy
