#include <gtest/gtest.h>

#include "tests/unit/parser/reading.hpp"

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

TEST(Variables, CarryAHintToTheNextComponent) {
  EXPECT_EQ(options_of("salloc --hint=multithread : -n1"),
            "hint=multithread : hint=multithread ntasks=1");
}

TEST(Memory, ATypedOptionCancelsTheOthersFromTheEnvironment) {
  EXPECT_EQ(options_of("SBATCH_MEM_PER_CPU=1 SBATCH_MEM_PER_GPU=1 sbatch", "#SBATCH --mem=2"),
            "mem=2");
  EXPECT_EQ(options_of("SBATCH_MEM_PER_CPU=1 SBATCH_MEM_PER_GPU=1 sbatch"), "refused");
  EXPECT_EQ(options_of("sbatch --mem-per-cpu=1", "#SBATCH --mem=2"), "refused");
}

TEST(MailType, AccumulatesUntil2505) {
  const std::string lines = "#SBATCH --mail-type=NONE --mail-type=BEGIN --mail-type=NONE";
  EXPECT_EQ(options_of("sbatch --mail-type=END", lines, v24_11), "mail-type=BEGIN,END");
  EXPECT_EQ(options_of("sbatch --mail-type=END", lines, v25_05), "mail-type=END");
}

TEST(Rivals, TheLaterUndoesTheEarlier) {
  EXPECT_EQ(options_of("sbatch --requeue", "#SBATCH --no-requeue"), "requeue");
  EXPECT_EQ(options_of("sbatch --exclusive -s"), "oversubscribe");
  EXPECT_EQ(options_of("sbatch --exclusive -s", "", v23_02), "refused");
  EXPECT_EQ(options_of("SBATCH_EXCLUSIVE= sbatch -s", "", v23_02), "oversubscribe");
}

TEST(Conflicts, AreRefusedInTheReleasesThatRefuseThem) {
  for (const auto& [line, accepted, refused] :
       {std::tuple{"sbatch -c2 --cpus-per-gpu=2", v23_02, v23_11},
        {"sbatch -N1 -w n[1-2]", v23_02, v22_05},
        {"sbatch --ntasks-per-core=2 --threads-per-core=1", v22_05, v23_02},
        {"sbatch --gres=gpu:1 --gpus-per-node=1", v25_11, v26_05},
        {"SLURM_GPUS_PER_TASK=1 SLURM_TRES_PER_TASK=gres/gpu=1 srun true", v25_05, v24_11},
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

TEST(Conflicts, AHintIsCheckedOnlyWhereItApplies) {
  EXPECT_EQ(options_of("sbatch --hint=x"), "refused");
  EXPECT_EQ(options_of("sbatch --hint=x --ntasks-per-core=1"), "hint=x ntasks-per-core=1");
}

}  // namespace
}  // namespace spolicy::test
