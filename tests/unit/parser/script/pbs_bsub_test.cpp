#include <gtest/gtest.h>

#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy::test {
namespace {

TEST(Pbs, OverridesSbatchEvenBelowCommands) {
  EXPECT_EQ(options_of_script("#SBATCH -pa\nls\n#PBS -q b -m abe -V"),
            "partition=b mail-type=BEGIN,END,FAIL");
  EXPECT_EQ(options_of_script(std::string(100, '\n') + "#PBS -h"), "hold");
  EXPECT_EQ(options_of_script(std::string(101, '\n') + "#PBS -h"), "");
}

TEST(Pbs, IsIgnoredOnRequest) {
  EXPECT_EQ(options_of_script("#PBS -h\n#SBATCH --ignore-pbs"), "ignore-pbs");
  EXPECT_EQ(options_of("SBATCH_IGNORE_PBS=1 sbatch", "#PBS -h"), "ignore-pbs");
  EXPECT_EQ(options_of("sbatch --ignore-pbs", "#PBS -h"), "ignore-pbs");
}

TEST(Bsub, IsTranslatedAndHidesPbs) {
  EXPECT_EQ(options_of_script("#PBS -h\n#BSUB -cwd /tmp -n 2,4 -M 2048 -m 'a b' -x"),
            "chdir=/tmp ntasks=4 mem-per-cpu=2048K nodelist=a,b exclusive");
  EXPECT_EQ(options_of_script("#BSUB -R span"), "refused");
}

}  // namespace
}  // namespace spolicy::test
