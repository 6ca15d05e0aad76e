#include <gmock/gmock.h>

#include "tests/unit/parser/lints/run_lints.hpp"

namespace spolicy::test {
namespace {

using testing::SizeIs;

TEST(Lints, ReportsAFewOfManyAndEachPlaceOnce) {
  std::string script;
  for (int line = 0; line < 1000; ++line) script += "#SBATCH -J job" + std::to_string(line) + "\n";
  EXPECT_THAT(mistakes_in(script), SizeIs(max_mistakes_per_lint));
  EXPECT_THAT(mistakes_in("#SBATCH -n 1\n#SBATCH hetjob\n#SBATCH -n 2\n", "sbatch -A=lab job.sh"),
              SizeIs(1));
}

}  // namespace
}  // namespace spolicy::test
