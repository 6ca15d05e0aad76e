#include <gmock/gmock.h>

#include "tests/unit/parser/lints/run_lints.hpp"

namespace spolicy::test {
namespace {

using testing::ElementsAre, testing::StartsWith;

TEST(Lints, FindsAMissingValue) {
  for (const char* script : {"#SBATCH -A\n#SBATCH --time=5\n", "#SBATCH -A # mine\n#SBATCH -t5\n",
                             "#SBATCH -A --time=5\n"}) {
    EXPECT_THAT(mistakes_in(script),
                ElementsAre(StartsWith(R"(missing-value job.sh:2: Write "#SBATCH --account=)")));
  }
  expect_no_mistake({"#SBATCH -A\n#SBATCH physics\n", "#SBATCH --comment=--time=5\n",
                     "#SBATCH --comment '--time=5'\n", "#SBATCH --time\n#SBATCH -1\n"});
}

TEST(Lints, FindsANonBreakingSpace) {
  EXPECT_THAT(
      mistakes_in("#SBATCH -p gpu\u00A0 # note\n"),
      ElementsAre(R"(non-breaking-space job.sh:2: Write "#SBATCH --partition=gpu # note".)"));
  EXPECT_THAT(mistakes_in("", "srun -Ja\u00A0-n2 true"),
              ElementsAre(R"(non-breaking-space command line: Write "--job-name=a -n2".)"));
  expect_no_mistake({"#SBATCH -J voil\u00E0 #\u00A0note\n"});
}

TEST(Lints, FindsAnEqualsSignAfterALetter) {
  EXPECT_THAT(mistakes_in("#SBATCH -p=gpu\n"),
              ElementsAre(R"(stray-equals job.sh:2: Write "#SBATCH --partition=gpu".)"));
  EXPECT_THAT(mistakes_in("", "salloc -A=lab"),
              ElementsAre(R"(stray-equals command line: Write "--account=lab".)"));
}

TEST(Lints, FindsALongOptionWithOneDash) {
  EXPECT_THAT(mistakes_in("#SBATCH -exclusive\n"),
              ElementsAre(R"(single-dash job.sh:2: Write "#SBATCH --exclusive".)"));
  EXPECT_THAT(mistakes_in("", "sbatch -qos=high job.sh"),
              ElementsAre(R"(single-dash command line: Write "--qos=high".)"));
  expect_no_mistake({"#SBATCH -pgpu -e xclusive -Jtime\n"});
}

}  // namespace
}  // namespace spolicy::test
