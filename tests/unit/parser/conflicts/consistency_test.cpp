#include <gtest/gtest.h>

#include <tuple>

#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy::test {
namespace {

TEST(Conflicts, AnUnclosedHostListIsRefusedFrom2405) {
  EXPECT_EQ(options_of("sbatch -w n[1-", "", v23_11), "nodelist=n[1-");
  EXPECT_EQ(options_of("sbatch -w n[1-", "", v24_05), "refused at 1");
}

TEST(Conflicts, AreRefusedInTheReleasesThatRefuseThem) {
  for (const auto& [line, accepted, refused] :
       {std::tuple{"sbatch -c2 --cpus-per-gpu=2", v23_02, v23_11},
        {"sbatch -N1 -w n[1-2]", v23_02, v22_05},
        {"sbatch --ntasks-per-core=2 --threads-per-core=1", v22_05, v23_02},
        {"sbatch --gres=gpu:1 --gpus-per-node=1", v25_11, v26_05},
        {"SLURM_GPUS_PER_TASK=1 SLURM_TRES_PER_TASK=gres/gpu=1 srun true", v25_05, v24_11},
        {"SBATCH_CPUS_PER_GPU=1 SBATCH_TRES_PER_TASK=gres/gpu=1 sbatch -c1", v23_02, v25_05},
        {"sbatch -N3 --segment=2", v25_11, v26_05}}) {
    EXPECT_NE(options_of(line, "", accepted), "refused") << line;
    EXPECT_EQ(options_of(line, "", refused), "refused") << line;
  }
}

TEST(Conflicts, AndUnknownKeywordsAreLeftToALaterRelease) {
  const Release later{latest_known.year + 1, 5};
  for (const auto* line : {"sbatch --exclusive=rack", "sbatch -c2 --cpus-per-gpu=2"}) {
    EXPECT_EQ(options_of(line, "", latest_known), "refused") << line;
    EXPECT_NE(options_of(line, "", later), "refused") << line;
  }
}

}  // namespace
}  // namespace spolicy::test
