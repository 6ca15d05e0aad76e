#include <gmock/gmock.h>

#include "tests/unit/parser/lints/run_lints.hpp"

namespace spolicy::test {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty, testing::StartsWith;

TEST(Lints, FindsAVariableInADirective) {
  EXPECT_THAT(mistakes_in("#SBATCH -o $USER-${SLURM_JOB_ID}.out -n 2\n"),
              ElementsAre(R"(unexpanded-variable job.sh:2: Write "#SBATCH --output=%u-%j.out )"
                          R"(-n 2".)"));
  EXPECT_THAT(mistakes_in("#SBATCH -D ~/run\n"),
              ElementsAre(HasSubstr("sbatch --chdir ~/run job.sh")));
  EXPECT_THAT(mistakes_in("#SBATCH -D '$A/b c'\n"),
              ElementsAre(HasSubstr(R"(--chdir "$A/b c" job)")));
  EXPECT_THAT(mistakes_in("#SBATCH -J $(date)\n"), ElementsAre(StartsWith("unexpanded-variable")));
  expect_no_mistake({"#SBATCH -J a\\$b\n", "#SBATCH -J a~b$\n", "#SBATCH -J a # $HOME\n"});
  EXPECT_THAT(mistakes_in("#SBATCH -J $NAME\n", "sbatch -J real job.sh"), IsEmpty());
}

}  // namespace
}  // namespace spolicy::test
