#include <gtest/gtest.h>

#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy::test {
namespace {

TEST(EnvOverrides, ATypedMemoryOptionOverridesTheOthersFromTheEnvironment) {
  EXPECT_EQ(options_of("SBATCH_MEM_PER_CPU=1 SBATCH_MEM_PER_GPU=1 sbatch", "#SBATCH --mem=2"),
            "mem=2");
  EXPECT_EQ(options_of("SBATCH_MEM_PER_CPU=1 SBATCH_MEM_PER_GPU=1 sbatch"), "refused");
  EXPECT_EQ(options_of("sbatch --mem-per-cpu=1", "#SBATCH --mem=2"), "refused");
}

TEST(Hint, IsCheckedOnlyWhereItApplies) {
  EXPECT_EQ(options_of("sbatch --hint=x"), "refused");
  EXPECT_EQ(options_of("sbatch --hint=x --ntasks-per-core=1"), "hint=x ntasks-per-core=1");
}

}  // namespace
}  // namespace spolicy::test
