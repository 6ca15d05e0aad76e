#include <gtest/gtest.h>

#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy::test {
namespace {

TEST(Variables, BeatDirectivesAndLoseToTheCommandLine) {
  EXPECT_EQ(options_of("SBATCH_QOS=b SBATCH_TIMELIMIT=2 sbatch -t3", "#SBATCH -qa -t1"),
            "qos=b time=3");
}

TEST(Variables, DifferByCommand) {
  const std::string variables = "SBATCH_QOS=a SALLOC_QOS=b SLURM_QOS=c SLURM_NTASKS_HET_GROUP_1=4 ";
  EXPECT_EQ(options_of(variables + "salloc"), "qos=b");
  EXPECT_EQ(options_of(variables + "srun a : b"), "qos=c : ntasks=4 qos=c");
}

TEST(Variables, TurnAFlagOnOrOff) {
  EXPECT_EQ(options_of("SBATCH_OVERCOMMIT= SBATCH_WAIT=yes sbatch"), "overcommit wait");
  EXPECT_EQ(options_of("SBATCH_OVERCOMMIT=true SBATCH_REQUEUE=0 sbatch", "#SBATCH -O --no-requeue"),
            "");
}

TEST(Variables, AreCheckedEvenWhenOverridden) {
  EXPECT_EQ(options_of("SBATCH_TIMELIMIT=soon sbatch -t5"), "refused");
}

}  // namespace
}  // namespace spolicy::test
