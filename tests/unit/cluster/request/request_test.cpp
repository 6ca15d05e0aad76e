#include "spank/cluster/request/request.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <map>

#include "parser/values/text.hpp"

namespace spolicy {
namespace {

// A request from options such as "nodes=2 exclusive", which notes what it asks of the partition.
class Asking {
 public:
  explicit Asking(std::string_view options, std::map<PartitionSetting, SettingValue> partition = {})
      : partition_(std::move(partition)) {
    for (const auto option : split(options, ' ')) {
      const auto sign = option.find('=');
      GivenOption given{.name = std::string(option.substr(0, sign))};
      if (sign != std::string_view::npos) given.text = option.substr(sign + 1);
      component_.set(given);
    }
    asked_ = amounts_of(component_, {24, 11});
  }

  Request at(RangeEnd end, Command command = Command::sbatch, Release release = {24, 11}) {
    return {asked_, command, release, end,
            [this](PartitionSetting setting) -> std::optional<SettingValue> {
              // A Job decides by itself whether these are worth a request.
              if (setting < PartitionSetting::most_cpus) ++look_ups;
              const auto found = partition_.find(setting);
              return found == partition_.end() ? std::nullopt : std::optional(found->second);
            }};
  }
  Request least() { return at(RangeEnd::least); }

  [[nodiscard]] const Component& component() const { return component_; }

  int look_ups = 0;

 private:
  Component component_;
  Amounts asked_;
  std::map<PartitionSetting, SettingValue> partition_;
};

template <class Fact>
auto computed(Fact fact, std::string_view options,
              std::map<PartitionSetting, SettingValue> partition = {}) {
  return fact(Asking(options, std::move(partition)).least());
}

TEST(Request, SrunFixesTheTasksAtTheLowEndOfARange) {
  Asking asking("nodes=2-4 ntasks-per-node=2");
  EXPECT_EQ(ntasks(asking.at(RangeEnd::most, Command::srun)), 4);
  EXPECT_EQ(ntasks(asking.at(RangeEnd::most, Command::salloc, {22, 5})), 4);
  EXPECT_EQ(ntasks(asking.at(RangeEnd::most, Command::salloc)), 8);
}

TEST(Request, OvercommitSavesNoCpusBesideGpusInLaterReleases) {
  const auto cpus_in = [](Release release, std::string_view options) {
    return cpus(Asking(options).at(RangeEnd::least, Command::sbatch, release));
  };
  EXPECT_EQ(cpus_in({24, 11}, "nodes=2 ntasks=24 overcommit cpus-per-task=2 gpus=4"), 4);
  EXPECT_EQ(cpus_in({26, 5}, "nodes=2 ntasks=24 overcommit cpus-per-task=2 gpus=4"), 48);
  EXPECT_EQ(cpus_in({22, 5}, "nodes=2 ntasks=24 overcommit cpus-per-gpu=4 gres=gpu"), 2);
  EXPECT_EQ(cpus_in({26, 5}, "nodes=2 ntasks=24 overcommit cpus-per-gpu=4 gres=gpu"), 8);
}

TEST(Request, CountsTasksAsTheCommandSendsThem) {
  EXPECT_EQ(computed(ntasks, "nodes=4 gpus-per-node=2 gpus-per-task=1"), 4);
  const auto old_srun = [](auto fact, std::string_view options) {
    return fact(Asking(options).at(RangeEnd::least, Command::srun, {22, 5}));
  };
  EXPECT_EQ(old_srun(ntasks, "ntasks-per-node=2 extra-node-info=2:4:1"), 8);
  EXPECT_EQ(old_srun(ntasks, "ntasks-per-node=2 gpus=4 gpus-per-node=1"), 8);
  EXPECT_EQ(old_srun(gpus_per_node, "ntasks=1 gpus=4 gpus-per-node=1"), 1);
  EXPECT_EQ(computed(gpus_per_node, "ntasks=4 gpus=8 ntasks-per-gpu=2"), 1);
  EXPECT_EQ(nodes(Asking("nodes=1-2 ntasks=2 ntasks-per-gpu=2").at(RangeEnd::most)), 1);
  EXPECT_EQ(old_srun(nodes, "nodes=1-8 ntasks=24 ntasks-per-node=4"), 1);
}

TEST(Request, DerivesNodesAndTasksAsSlurmDoes) {
  EXPECT_EQ(computed(ntasks, ""), 1);
  EXPECT_EQ(computed(ntasks, "nodes=3"), 3);
  EXPECT_EQ(computed(ntasks, "nodes=2 ntasks-per-node=4"), 8);
  EXPECT_EQ(computed(ntasks, "gpus=4 ntasks-per-gpu=2"), 8);
  EXPECT_EQ(computed(ntasks, "gpus=6 gpus-per-task=2"), 3);
  EXPECT_EQ(computed(ntasks, "nodes=2 extra-node-info=2:4"), 16);
  EXPECT_EQ(computed(nodes, "nodes=4 ntasks=2"), 2);
  EXPECT_EQ(computed(nodes, "nodelist=c[1-3],c2"), 3);
  EXPECT_EQ(computed(nodes, "nodelist=./a,b"), 1);
  EXPECT_EQ(computed(nodes, "ntasks=9 ntasks-per-node=4"), 3);
  EXPECT_EQ(computed(nodes, "gpus=8 gpus-per-node=2"), 4);
}

TEST(Request, ChoosesAmongListedHostsOnlyOnLaterReleases) {
  Asking asking("nodes=2-4 nodelist=c[1-3]");
  EXPECT_EQ(nodes(asking.at(RangeEnd::least, Command::sbatch, {22, 5})), 3);
  EXPECT_EQ(nodes(asking.at(RangeEnd::least, Command::sbatch, {23, 2})), 2);
}

TEST(Request, JudgesATypedRangeAtEachEnd) {
  Asking asking("nodes=2-8 gpus=8 ntasks-per-node=3");
  EXPECT_EQ(gpus_per_node(asking.least()), 4);
  EXPECT_EQ(gpus_per_node(asking.at(RangeEnd::most)), 1);
  EXPECT_EQ(ntasks(asking.at(RangeEnd::most)), 24);
  EXPECT_EQ(nodes(Asking("nodes=2-8 ntasks=5").at(RangeEnd::most)), 5);
  EXPECT_EQ(nodes(Asking("ntasks=5").at(RangeEnd::most)), 1);
}

TEST(Request, CountsGpusInEverySpelling) {
  for (const std::string spelling :
       {"gres=gpu:3", "gres=tmp:1,gpu:a100:2,gpu:v100", "gpus=6", "gpus=a100:6", "gpus-per-node=3",
        "ntasks=6 gpus-per-task=1", "gpus-per-task=a100:3", "sockets-per-node=3 gpus-per-socket=1",
        "ntasks=12 ntasks-per-gpu=2", "tres-per-task=gres/gpu=3", "tres-per-task=gres:gpu:3",
        "gres=gpu:1,gpu:3,gpu:0"}) {
    EXPECT_EQ(computed(gpus, "nodes=2 " + spelling), 6) << spelling;
    EXPECT_EQ(computed(gpus_per_node, "nodes=2 " + spelling), 3) << spelling;
  }
  for (const char* spelling : {"", "gres=gpu:0", "gres=none", "gpus=0", "gres=gpumem:4,shard:1"}) {
    EXPECT_EQ(computed(gpus, spelling), 0) << spelling;
  }
}

TEST(Request, CountsWhatIsLeftToTheSchedulerAsTheLeastItCanBe) {
  EXPECT_EQ(computed(gpus_per_node, "gpus=8"), 1);
  EXPECT_EQ(computed(gpus_per_node, "gpus=8 ntasks=1"), 8);
  EXPECT_EQ(computed(gpus_per_node, "gpus=8 nodes=3"), 3);
  EXPECT_EQ(computed(cpus_per_node, "ntasks=128 cpus-per-task=2"), 2);
  EXPECT_EQ(computed(cpus_per_node, "ntasks=8 ntasks-per-node=4"), 4);
}

TEST(Request, TellsTypedGpusFromUntyped) {
  EXPECT_EQ(computed(gpu_types, "gres=gpu:a100:2,gpu:2080ti gpus=a100:2"),
            (std::vector<std::string>{"a100", "2080ti"}));
  EXPECT_EQ(computed(untyped_gpus, "gres=gpu:a100:2"), 0);
  EXPECT_EQ(computed(untyped_gpus, "nodes=2 gres=gpu"), 2);
  EXPECT_EQ(computed(untyped_gpus, "ntasks=4 ntasks-per-gpu=2"), 2);
}

TEST(Request, CountsResourcesAsLicences) {
  Asking asking("licenses=x:1,y:4 resources=x:2");
  EXPECT_EQ(license_count(asking.least(), asking.component(), "x"), 3);
}

TEST(Request, CountsCpus) {
  const std::map<PartitionSetting, SettingValue> partition{
      {PartitionSetting::cpus_per_node, Count{32}}, {PartitionSetting::def_cpus_per_gpu, Count{6}}};
  EXPECT_EQ(computed(cpus, "ntasks=3 cpus-per-task=4"), 12);
  EXPECT_EQ(computed(cpus, "ntasks=3 tres-per-task=cpu=4"), 12);
  EXPECT_EQ(computed(cpus, "nodes=2 mincpus=5"), 10);
  EXPECT_EQ(computed(cpus, "nodes=2 ntasks=64 overcommit"), 2);
  EXPECT_EQ(computed(cpus, "gpus=2 cpus-per-gpu=4", partition), 8);
  EXPECT_EQ(computed(cpus, "gpus=2", partition), 12);
  EXPECT_EQ(computed(cpus, "nodes=2 exclusive", partition), 64);
  EXPECT_EQ(computed(cpus, "nodes=2 exclusive=user", partition), 2);
  EXPECT_EQ(computed(cpus, "nodes=2 exclusive"), 2);
  EXPECT_EQ(computed(cpus_per_gpu, "gpus=2 cpus-per-task=9"), 5);
  EXPECT_EQ(computed(cpus_per_gpu, "cpus-per-task=9"), std::nullopt);
}

TEST(Request, ConvertsMemoryBetweenItsThreeUnits) {
  for (const std::string memory : {"mem=8G", "mem-per-cpu=1G", "mem-per-gpu=4G"}) {
    const std::string options = "nodes=2 ntasks=4 cpus-per-task=4 gres=gpu:2 " + memory;
    EXPECT_EQ(computed(mem_per_node, options), Mebibytes::of(8192)) << memory;
    EXPECT_EQ(computed(mem_per_cpu, options), Mebibytes::of(1024)) << memory;
    EXPECT_EQ(computed(mem_per_gpu, options), Mebibytes::of(4096)) << memory;
  }
  EXPECT_EQ(computed(mem_per_cpu, "mem=0"), Mebibytes::everything());
  EXPECT_EQ(computed(mem_per_node, "mem-per-cpu=0"), Mebibytes::everything());
  EXPECT_EQ(computed(mem_per_gpu, "mem=1G"), std::nullopt);
}

TEST(Request, FallsBackToThePartitionsMemory) {
  std::map<PartitionSetting, SettingValue> partition;
  const auto memory = [&] { return computed(mem_per_node, "cpus-per-task=4 gpus=1", partition); };
  EXPECT_EQ(memory(), std::nullopt);
  partition.emplace(PartitionSetting::mem_per_node, Mebibytes::of(64000));
  EXPECT_EQ(memory(), Mebibytes::of(64000));
  partition.emplace(PartitionSetting::def_mem_per_node, Mebibytes::of(500));
  EXPECT_EQ(memory(), Mebibytes::of(500));
  partition.emplace(PartitionSetting::def_mem_per_cpu, Mebibytes::of(1000));
  EXPECT_EQ(memory(), Mebibytes::of(4000));
  partition.emplace(PartitionSetting::def_mem_per_gpu, Mebibytes::of(9000));
  EXPECT_EQ(memory(), Mebibytes::of(9000));
}

TEST(Request, AsksNothingOfThePartitionWhenTheOptionsSuffice) {
  Asking asking("nodes=2 gres=gpu:1 cpus-per-task=2 mem-per-cpu=1G");
  EXPECT_EQ(mem_per_gpu(asking.least()), Mebibytes::of(2048));
  EXPECT_EQ(asking.look_ups, 0);
  Asking whole("exclusive gpus=2 mem=1G");
  EXPECT_EQ(mem_per_node(whole.least()), Mebibytes::of(1024));
  EXPECT_EQ(whole.look_ups, 0);
}

TEST(Request, NeverWrapsAround) {
  constexpr Count largest = std::numeric_limits<Count>::max();
  EXPECT_EQ(computed(gpus, "nodes=2000000000 gres=gpu:4000p"), largest);
  EXPECT_EQ(computed(mem_per_node, "nodes=1 ntasks=2000000000 cpus-per-task=30000 mem-per-cpu=9T"),
            Mebibytes::of(largest));
}

TEST(Request, CountsOtherResourcesAndLicenses) {
  Asking asking(
      "nodes=2 ntasks=4 gres=tmp:2k tres-per-task=gres/fpga=1,license/a=2 licenses=a:3,a");
  EXPECT_EQ(gres_count(asking.least(), asking.component(), "tmp"), 2048);
  EXPECT_EQ(gres_count(asking.least(), asking.component(), "fpga"), 2);
  EXPECT_EQ(gres_count(asking.least(), asking.component(), "gpu"), 0);
  EXPECT_EQ(license_count(asking.least(), asking.component(), "a"), 12);
}

TEST(Request, CountsEachArrayIndexOnce) {
  EXPECT_TRUE(array_has_index("1,4-10:3%2", 7));
  EXPECT_FALSE(array_has_index("1,4-10:3%2", 8));
  EXPECT_EQ(array_size(""), std::nullopt);
  EXPECT_EQ(array_size("7"), 1);
  EXPECT_EQ(array_size("[0-15:4]%2"), 4);
  EXPECT_EQ(array_size("1-10,5-12,3"), 12);
  EXPECT_EQ(array_size("0-12:2,0-12:3"), 9);
  EXPECT_EQ(array_size("1-999999999999"), 999'999'999'999);
  EXPECT_EQ(array_size("9-1"), std::nullopt);
  EXPECT_EQ(array_size("-0-99"), 100);
  EXPECT_EQ(array_size("0-3999999,0-3999999:2,0-3999999:3"), 4'000'000);
  EXPECT_EQ(array_throttle("1-100%2147483648"), std::nullopt);
  EXPECT_EQ(array_throttle("1-100%12"), 12);
  EXPECT_EQ(array_throttle("1-100%0"), std::nullopt);
}

}  // namespace
}  // namespace spolicy
