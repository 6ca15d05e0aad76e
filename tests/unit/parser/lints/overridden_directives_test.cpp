#include <gmock/gmock.h>

#include "tests/unit/parser/lints/run_lints.hpp"

namespace spolicy::test {
namespace {

using testing::ElementsAre, testing::IsEmpty, testing::StartsWith;

TEST(Lints, FindsAnOptionRepeatedWithAnotherValue) {
  EXPECT_THAT(mistakes_in("#SBATCH -t 5\n#SBATCH --time=6\n"),
              ElementsAre(R"(repeated-option job.sh:3: Keep one line: "#SBATCH --time=5" or )"
                          R"("#SBATCH --time=6".)"));
  expect_no_mistake({"#SBATCH -t 60\n#SBATCH -t 1:00:00\n", "#SBATCH --mem=1G --mem=1024\n",
                     "#SBATCH --mail-type=END\n#SBATCH --mail-type=FAIL\n",
                     "#SBATCH -n 1\n#SBATCH hetjob\n#SBATCH -n 2\n"});
  EXPECT_THAT(mistakes_in("#SBATCH -t 5\n", "sbatch -t 6 -t 7 job.sh"), IsEmpty());
}

TEST(Lints, FindsAnotherSchedulersDirectiveThatWins) {
  EXPECT_THAT(mistakes_in("#PBS -q batch\n#SBATCH -p gpu\n"),
              ElementsAre(StartsWith("foreign-directive job.sh:2")));
  EXPECT_THAT(mistakes_in("#SBATCH -J a\ntrue\n#BSUB -J b\n"),
              ElementsAre(StartsWith("foreign-directive job.sh:4")));
  expect_no_mistake({"#PBS -l walltime=1:00:00\n#SBATCH -t 60\n", "#PBS -q batch\n",
                     "#PBS -q batch\n#SBATCH -p gpu --ignore-pbs\n"});
}

TEST(Lints, FindsAVariableThatOverridesADirective) {
  const std::string script = "#SBATCH -p gpu\n";
  EXPECT_THAT(mistakes_in(script, "sbatch job.sh", {"SBATCH_PARTITION=cpu"}),
              ElementsAre(StartsWith(
                  R"(environment-override job.sh:2: Run "unset SBATCH_PARTITION" first)")));
  EXPECT_THAT(mistakes_in(script, "sbatch job.sh", {"SBATCH_PARTITION=gpu", "SBATCH_QOS=a"}),
              IsEmpty());
  EXPECT_THAT(mistakes_in(script, "sbatch -p long job.sh", {"SBATCH_PARTITION=cpu"}), IsEmpty());
}

}  // namespace
}  // namespace spolicy::test
