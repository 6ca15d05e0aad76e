#include <gmock/gmock.h>

#include "tests/unit/parser/lints/run_lints.hpp"

namespace spolicy::test {
namespace {

using testing::ElementsAre, testing::IsEmpty, testing::SizeIs;

TEST(Lints, FindsAnOptionAfterTheScriptsName) {
  EXPECT_THAT(mistakes_in("true\n", "sbatch job.sh -t 5"),
              ElementsAre(R"(option-after-script command line: Put it before the name: )"
                          R"("sbatch --time=5 job.sh".)"));
  EXPECT_THAT(mistakes_in("source activate env\n", "sbatch job.sh --mem=4G"), SizeIs(1));
  EXPECT_THAT(mistakes_in("wc $1\n", "sbatch job.sh input --mem=4G"), SizeIs(1));
  EXPECT_THAT(mistakes_in("train \"$@\"\n", "sbatch job.sh --gres=gpu:1"), SizeIs(1));
}

TEST(Lints, LeavesArgumentsThatTheScriptMayWant) {
  EXPECT_THAT(mistakes_in("train \"$@\"\n", "sbatch job.sh --output=a -n 4 --time=5"), IsEmpty());
  EXPECT_THAT(mistakes_in("srun \"$@\"\n", "sbatch job.sh --gres=gpu:1"), IsEmpty());
  for (const char* script : {". utils/parse_options.sh\n", "for word; do a; done\n"}) {
    EXPECT_THAT(mistakes_in(script, "sbatch job.sh --nodes 4"), IsEmpty()) << script;
  }
  EXPECT_THAT(mistakes_in("wc ${1}\n", "sbatch job.sh --mem=4G"), IsEmpty());
  EXPECT_THAT(mistakes_in("#!/usr/bin/python3\n", "sbatch job.sh --nodes=4"), IsEmpty());
  EXPECT_THAT(mistakes_in("true\n", "sbatch job.sh --time=noon --colour"), IsEmpty());
  EXPECT_THAT(mistakes_in("", "srun ls --time=5"), IsEmpty());
}

}  // namespace
}  // namespace spolicy::test
