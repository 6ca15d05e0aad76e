#include "parser/conflicts/exclusive_options.hpp"

#include <gmock/gmock.h>

namespace spolicy {
namespace {

using testing::ElementsAre, testing::IsEmpty;

TEST(ExclusiveOptions, NamesTheOptionsThatSettingOneMayDrop) {
  EXPECT_THAT(alternative_options("mem-per-cpu"), ElementsAre("mem", "mem-per-gpu"));
  EXPECT_THAT(alternative_options("gres"), ElementsAre("gpus", "gpus-per-node", "gpus-per-task",
                                                       "gpus-per-socket", "tres-per-task"));
  EXPECT_THAT(alternative_options("quiet"), IsEmpty());
}

TEST(ExclusiveOptions, OnlyTheGpuElementOfGresHasAlternatives) {
  EXPECT_THAT(alternatives_to({"gres", "gpu"}),
              testing::Contains(OptionOrElement{"tres-per-task", "gpu"}));
  EXPECT_THAT(alternatives_to({"gres", "nvme"}), IsEmpty());
  EXPECT_THAT(alternatives_to({"gres", ""}), IsEmpty());
}

TEST(ExclusiveOptions, NamesTheFirstTwoMembersOfARefusedGroup) {
  const Component component{{{"mem-per-gpu", "1G"}, {"mem-per-cpu", "1G"}, {"mem", "1G"}}};
  EXPECT_EQ(find_exclusion(component, component, Command::sbatch, v22_05),
            "--mem and --mem-per-cpu exclude each other");
}

}  // namespace
}  // namespace spolicy
